import os
import time

import pytest

from podium.engine.target import target_of
from podium.git import pulls
from podium.git.spans import branch_span, release_span
from podium.model.errors import UserError
from podium.model.squad import Span, Target
from support.driver import Driver
from support.project import Project

FILES = ("app.py", "Makefile", "src/auth.py", "src/db.py", "src/web/[id].py", "tests/t.py", "docs/my notes.md")


@pytest.fixture
def app(project):
    project.commit(dict.fromkeys(FILES, ""))
    return project


def target(project, words, base=None, folder=""):
    return target_of(project.repo, project.root / folder, words, base)


def branch(project, name, files=None, start="HEAD"):
    project.git("switch", "-qc", name, start)
    return project.commit(files, name)


def clone(project, *options):
    root = project.root.with_name("clone")
    project.git("clone", "-q", *options, project.root.as_uri(), str(root))
    return Project(root)


def test_leading_words_name_paths(app):
    cases = {
        "tests": (["tests"], ""),
        "src tests src": (["src", "tests"], ""),
        "tests/ are  flaky\nit's \"odd": (["tests"], "are  flaky\nit's \"odd"),
        "app.py crashes in src/db.py": (["app.py"], "crashes in src/db.py"),
        "src/ tests are flaky": (["src"], "tests are flaky"),
        "src, tests: races": (["src", "tests"], "races"),
        "docs app.py:12, why": (["docs", "app.py"], "why"),
        "src/db.py. Why?": (["src/db.py"], "Why?"),
        "Makefile is slow": (["Makefile"], "is slow"),
        "@src @app.py#L3-9 races": (["src", "app.py"], "races"),
        "'docs/my notes.md' typos": (["docs/my notes.md"], "typos"),
        '@"docs/my notes.md"': (["docs/my notes.md"], ""),
        f'"{app.root}/src" races': (["src"], "races"),
        ". races": ([""], "races"),
        "src/*.py races": (["src/auth.py", "src/db.py"], "races"),
        "src/**/*d*.py": (["src/db.py", "src/web/[id].py"], ""),
        "src/web/[id].py": (["src/web/[id].py"], ""),
    }
    for words, (paths, goal) in cases.items():
        assert target(app, words) == Target(None, tuple(paths), goal), words


def test_paths_start_from_the_users_folder_and_then_from_the_root(app):
    app.write({"src/app.py": ""})
    found = target(app, "app.py tests/ ../Makefile ./ .", folder="src")
    assert found.paths == ("src/app.py", "tests", "Makefile", "src", "")


def test_prose_is_a_goal(app):
    app.git("branch", "docs/typos")
    for words in (
        *("", "tests fail on CI", "src tests are flaky", "CI/CD is slow", "CI/CD", "/login returns 500"),
        *("/usr returns 404", "/api/users is slow", "wait...what is this", "hmm...", "1..10 loops", "main"),
        *("docs/typos", "Node.js is old", "@alice asked", "* races", "'tis \"odd", "404 pages", "fix #12", "PR size"),
        *("https://example.com/a.html", "--output=x..HEAD", "a\0b/c.py", "#0", "x" * 300, ":", "@"),
        *("wait...what", "X" * 300),
    ):
        assert target(app, words) == Target(goal=words), words


def test_a_mistaken_path_is_named(app):
    (app.root / "out").symlink_to(app.root.parent)
    for words in ("src/auht.py", "src/auht.py leaks", "scr/auth.py", "auht.py", "@auht.py leaks", "src/*.rs", "./no x"):
        with pytest.raises(UserError, match="Found no file") as caught:
            target(app, words)
        assert words.split()[0].lstrip("@") in str(caught.value)
    for words in ("../other leaks", "..", f"{app.root.parent}/home leaks", "~/x.py leaks", "out/"):
        with pytest.raises(UserError, match="outside the project"):
            target(app, words)


@pytest.mark.parametrize("piece", ["a", "'a ", '"', "src ", "app.py ", "../", ".", "src/*.py ", "#", "PR "])
def test_long_words_are_quick(app, piece):
    began = time.monotonic()
    target(app, piece * (200_000 // len(piece)) + " x")
    assert time.monotonic() - began < 10


def test_a_range_starts_at_the_merge_base(app):
    fork = app.git("rev-parse", "HEAD")
    tip = branch(app, "fix/it", {"new/file.py": ""})
    app.git("switch", "-q", "main")
    head = app.commit()
    for words in ("main..fix/it new/file.py races", "new/file.py main...fix/it races"):
        found = target(app, words)
        assert (found.span.old, found.span.new, found.paths, found.goal) == (fork, tip, ("new/file.py",), "races")
    found = target(app, "tests HEAD~1.. docs are stale")
    assert (found.span.old, found.span.new, found.paths, found.goal) == (fork, head, ("tests",), "docs are stale")
    assert target(app, "Node.js main..fix/it") == Target(goal="Node.js main..fix/it")


def test_a_bad_range_is_refused(app):
    for words in ("main..nope races", "nope...HEAD", "nope..nada"):
        with pytest.raises(UserError, match="no commit named 'nope'"):
            target(app, words)
    with pytest.raises(UserError, match="only one"):
        target(app, "main.. #12")


def test_base_names_the_change(app):
    fork = app.git("rev-parse", "HEAD")
    (app.root / "app.py").unlink()
    branch(app, "fix")
    span = Span(f"branch fix against main ({fork[:7]})", fork)
    assert target(app, "app.py races", "main") == Target(span, ("app.py",), "races")
    assert branch_span(app.repo) == span
    with pytest.raises(UserError, match="both name a change"):
        target(app, "#12", "main")
    with pytest.raises(UserError, match="no commit named '--all'"):
        target(app, "", "--all")


def test_no_commit_means_no_span(project):
    assert (branch_span(project.repo), release_span(project.repo)) == (None, None)


def test_the_default_branch_alone_has_only_uncommitted_changes(app):
    app.git("branch", "develop")
    head = app.commit()
    assert branch_span(app.repo) == Span("uncommitted changes", head)


def test_the_nearest_copy_of_the_default_branch_is_the_base(app):
    pushed = branch(app, "stable")
    mine = clone(app)
    unpushed = mine.commit()
    assert branch_span(mine.repo).old == pushed
    branch(mine, "fix")
    assert branch_span(mine.repo).old == unpushed
    mine.git("switch", "-q", "--detach")
    assert branch_span(mine.repo).label.startswith("HEAD against stable")


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_without_a_base_says_so(app, branches):
    branch(app, "fix")
    app.git("switch", "-q", "main")
    with pytest.raises(UserError, match="shallow"):
        branch_span(clone(app, "--depth=1", "--branch=fix", branches).repo)


def test_a_release_starts_at_the_tag_before_head(app):
    first = app.git("rev-parse", "HEAD")
    assert release_span(app.repo) is None
    app.git("tag", "v1")
    assert release_span(app.repo) is None
    second = app.commit()
    app.git("tag", "-am", "Two", "v2")
    app.git("tag", "latest")
    assert release_span(app.repo) == Span(f"changes since v1 ({first[:7]})", first)
    app.commit()
    assert release_span(app.repo).old == second


class Host:
    """A bare repository that is the project's `origin`, and another person's checkout, with a branch to propose."""

    def __init__(self, project):
        self.path = str(project.root.with_name("host.git"))
        project.git("clone", "-q", "--bare", ".", self.path)
        project.git("remote", "add", "origin", self.path)
        self.author = clone(project)
        self.fork = self.author.commit()
        branch(self.author, "fix", {"new.py": ""})
        self.head = self.author.commit()
        self.author.git("switch", "-q", "main")

    def push(self, *refs):
        self.author.git("push", "-q", self.path, *refs)


@pytest.fixture
def host(app):
    made = Host(app)
    made.push("main", "fix:refs/pull/12/head")
    return made


def ends(project, words):
    span = target(project, words).span
    return span.old, span.new


def test_a_pull_request_has_many_names(app, host):
    host.push("fix:refs/merge-requests/7/head")
    for words in ("#12", "PR 12", "pr #12:", "pr/12", "pull request 12", "12", "!7", "MR 7"):
        assert ends(app, words) == (host.fork, host.head), words
    found = target(app, "new.py PR 12, src/ races")
    assert (found.paths, found.goal) == (("new.py", "src"), "races")
    with pytest.raises(UserError, match="no pull request 13"):
        target(app, "#13")


def test_fetching_changes_only_podiums_refs(app, host):
    host.push("fix:refs/tags/v9")
    app.git("config", "--add", "remote.origin.fetch", "+refs/pull/*/head:refs/remotes/origin/pr/*")
    app.git("config", "fetch.prune", "true")
    app.git("config", "fetch.pruneTags", "true")
    app.git("tag", "mine")
    before = app.git("for-each-ref").splitlines()
    target(app, "#12")
    assert [ref for ref in app.git("for-each-ref").splitlines() if "refs/podium/pulls/" not in ref] == before
    assert not (app.repo.common / "FETCH_HEAD").exists()


def test_clean_drops_the_pull_requests_that_no_live_run_reads(app, host):
    def fetched():
        return {ref.split("/")[-2] for ref in app.git("for-each-ref", "refs/podium/pulls").splitlines()}

    branch(host.author, "other", {"other.py": ""})
    host.push("other:refs/pull/13/head")
    target(app, "#13")
    driver = Driver(app.root)
    driver.start(command="team-review", task="#12")

    assert "1 fetched pull request" in driver.podium("clean").stdout
    assert fetched() == {"12"}
    assert driver.podium("clean").stdout == "Nothing to clean.\n"
    driver.podium("cancel")
    assert "1 fetched pull request" in driver.podium("clean").stdout
    assert fetched() == set()
    assert driver.podium("show").exit_code == 0


def test_the_hosts_trial_merge_names_the_base(app, host):
    branch(host.author, "stacked", start="fix")
    tip = host.author.commit()
    host.author.git("switch", "-q", "--detach", "fix")
    host.author.git("merge", "-q", "--no-ff", "-m", "Trial", "stacked")
    host.push("stacked:refs/pull/13/head", "HEAD:refs/pull/13/merge")
    assert ends(app, "#13") == (host.head, tip)


def test_a_merged_pull_request_gives_its_own_change(app, host):
    host.author.commit(message="Before")
    host.author.git("merge", "-q", "-m", "Merge", "fix")
    host.author.commit(message="After")
    host.push("main")
    assert ends(app, "#12") == (host.fork, host.head)


def test_a_fast_forwarded_pull_request_asks_for_a_range(app, host):
    host.push("fix:main")
    with pytest.raises(UserError, match=f"as a range: BASE..{host.head[:12]}"):
        target(app, "#12")


def test_upstream_comes_before_origin(app, host):
    app.git("remote", "rename", "origin", "theirs")
    assert "of theirs" in target(app, "#12").span.label
    app.git("remote", "add", "other", host.path)
    with pytest.raises(UserError, match="any of the remotes"):
        target(app, "#12")
    for name in ("origin", "upstream"):
        app.git("remote", "add", name, host.path)
        assert f"of {name}" in target(app, "#12").span.label


@pytest.mark.parametrize("address", ["git@forge.invalid:Team/app.git", "ssh://git@forge.invalid:22/team/app"])
def test_a_url_only_chooses_among_the_remotes(app, host, address):
    app.git("remote", "add", "forge", address)
    app.git("config", f"url.{host.path}.insteadOf", address)
    for page in ("pull/12/files#diff", "-/merge_requests/12"):
        assert "of forge" in target(app, f"https://forge.invalid/team/app/{page} races").span.label
    with pytest.raises(UserError, match=r"^forge\.invalid/else/app is not a remote"):
        target(app, "https://me:secret@forge.invalid/else/app/pull/12")


def over_ssh(project, monkeypatch, script):
    """Let a script stand in for ssh, so that nothing connects."""
    project.git("remote", "add", "origin", "ssh://me:secret@forge.invalid/app")
    project.write({"ssh.sh": script})
    monkeypatch.setenv("GIT_SSH_COMMAND", "sh ssh.sh")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")


def test_a_failed_fetch_shows_no_credentials(app, monkeypatch):
    script = 'echo "$1: denied at https://me:other@forge.invalid/?token=third, prompt=$GIT_TERMINAL_PROMPT" >&2; exit 1'
    over_ssh(app, monkeypatch, script)
    with pytest.raises(UserError, match=r"Could not fetch pull request 12 from origin.*denied.*prompt=0") as caught:
        target(app, "#12")
    assert not any(secret in str(caught.value) for secret in ("secret", "other", "third"))


def test_a_silent_remote_is_given_up_on(app, monkeypatch):
    over_ssh(app, monkeypatch, "python -c 'import os; print(os.getsid(0))' > leader; exec sleep 60")
    monkeypatch.setattr(pulls, "SECONDS", 1.5)
    with pytest.raises(UserError, match="did not finish in time"):
        target(app, "#12")
    assert app.read("leader").strip() != str(os.getsid(0))
