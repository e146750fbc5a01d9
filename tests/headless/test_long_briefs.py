"""What a brief leaves out can be read with nobody to ask, here and on a worker."""

from contextlib import closing

from support.cluster import Cluster
from support.long_briefs import LAST_CRITERION, LONG_TICKET, reader


def read_by_loid(night, *flags):
    arguments = night.backlog(0, LONG_TICKET)
    night.cast.parts["implement"] = reader
    night.podium("run", *arguments, *flags, code=1)
    return night.brief("implement.1")


def test_an_agent_reads_what_its_brief_leaves_out(night):
    assert LAST_CRITERION in read_by_loid(night).replies[0]


def test_a_worker_has_its_own_copy_of_what_the_brief_leaves_out(night, tmp_path):
    with closing(Cluster(tmp_path / "cluster", night.model)) as cluster:
        cluster.add_worker("one")
        brief = read_by_loid(night, "--scheduler", cluster.address)

    assert brief.field("They are in").startswith(str(cluster.folder))
    assert LAST_CRITERION in brief.replies[0]
