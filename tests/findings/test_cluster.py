import random
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from podium.findings.cluster import clusters, counterparts
from podium.model.work import Finding


def at(place, title, fix="", **fields):
    file, _, line = place.partition(":")
    return Finding(title, "medium", fix, file=file or None, line=int(line) if line else None, **fields)


def separately(findings):
    return clusters(findings, range(len(findings)))


QUERY = 'db.execute(f"SELECT * FROM users WHERE name = {name}")'
INJECTION = at(
    "db.py:15",
    "SQL injection in get_user",
    "Use a parameterised query.",
    quote=QUERY,
    detail="The name comes from the request and is interpolated into the query, so an attacker can read any row.",
)

SAME = [
    (at("db.py:15", "SQL injection in get_user"), at("./db.py:14", "Possible SQL injection vulnerability in get_user")),
    (at("db.py:15", "SQL injection in get_user"), at("", "get_user is open to SQL injection")),
    (at("db.py:15", "SQL injection in get_user"), at("db.py:28", "SQL injection in getUser")),
    (at("db.py:15", "SQL injection via the user id"), at("db.py:16", "User id concatenated into the query")),
    (at("db.py:15", "SQL injection in get_user"), at("db.py:15", "get_user builds its query with an f-string")),
    (at("a.py:9", "Race condition in cache update"), at("a.py:9", "Race condition on cache write")),
    (at("a.py:9", "File handle is never closed"), at("a.py:10", "Resource leak: open file not closed on error")),
    (at("a.py:9", "Hardcoded API key"), at("a.py:9", "API key committed to source")),
    (at("a.py:9", "Missing null check"), at("a.py:10", "No null check")),
    (at("", "Missing null check"), at("", "missing null check.")),
    (at("", "Утечка памяти при обработке запроса"), at("", "Утечка памяти во время обработки запроса")),
    (at("", "数据库连接没有关闭"), at("", "异常时数据库连接没有关闭")),
    (
        INJECTION,
        at(
            "db.py:14",
            "Lookup breaks on names with an apostrophe",
            "Pass the name as a query parameter.",
            quote=QUERY,
            detail="get_user interpolates the name into the SQL text, so O'Brien gives a syntax error.",
        ),
    ),
]
DIFFERENT = [
    (at("a.py:3", "Missing null check"), at("b.py:3", "Missing null check")),
    (at("a.py:3", "Missing null check"), at("a.py:20", "Missing null check")),
    (at("a.py:3", "Bare except", quote="except:"), at("a.py:300", "Bare except", quote="except:")),
    (at("a.py:1", "unused import os"), at("a.py:1", "unused import sys")),
    (at("", "unused import os"), at("", "sys: unused import")),
    (at("a.py:1", "Unused import os.path"), at("a.py:2", "Unused import sys")),
    (at("a.py:1", "Unused import configparser"), at("a.py:2", "Unused import configobj")),
    (at("a.py:1", "Unused variable i"), at("a.py:1", "Unused variable a")),
    (at("a.py:1", "Unused variable user"), at("a.py:1", "Unused variable user_id")),
    (at("", "Unused argument size in draw"), at("", "Unused argument colour in paint")),
    (at("", "Magic number 30"), at("", "Magic number 60")),
    (at("", "Criterion 1 is not met"), at("", "Criterion 2 is not met")),
    (at("", "SQL injection in get_user"), at("", "SQL injection in get_order")),
    (at("", "Missing null check"), at("", "Missing error handling")),
    (at("", "Missing null check on the user"), at("", "Missing bounds check on the index")),
    (at("db.py:15", "SQL injection in get_user"), at("db.py:15", "get_user returns deleted accounts")),
    (at("db.py:15", "SQL injection in login"), at("db.py:15", "Misleading name in login")),
    (at("db.py:15", "SQL injection in user query"), at("db.py:15", "User query is slow without an index")),
    (at("a.py:9", "Missing timeout on the HTTP request"), at("a.py:9", "TLS verification disabled for the request")),
    (at("", "Fuga de memoria en el servidor"), at("", "Falta de pruebas en el cliente")),
    (at("", "数据库连接没有关闭"), at("", "密码以明文保存")),
    (at("", "未使用的导入os"), at("", "未使用的导入sys")),
    (at("a.py:1", "???"), at("a.py:1", "!!!")),
    (at("", "🔥"), at("", "🔥")),
    (
        INJECTION,
        at(
            "db.py:15",
            "get_user fetches every column",
            "Select only the columns that the caller reads.",
            quote=QUERY,
            detail="The query selects * from users, which loads the avatar of the row on each request.",
        ),
    ),
]


@pytest.mark.parametrize("pair", SAME, ids=lambda pair: pair[1].title)
def test_two_accounts_of_one_fault_merge(pair):
    assert separately(pair) == [[0, 1]]


@pytest.mark.parametrize("pair", DIFFERENT, ids=lambda pair: pair[1].title)
def test_two_faults_stay_apart(pair):
    assert separately(pair) == [[0], [1]]


def test_a_report_can_repeat_itself():
    again = at("db.py:16", "SQL injection in get_user()")
    assert clusters([INJECTION, again, INJECTION], [7, 7, 7]) == [[0, 1, 2]]


def test_one_report_quoting_two_lines_means_two_faults():
    findings = [at("a.py:3", "Missing null check", quote="user.name"), at("a.py:4", "Missing null check", quote="x.id")]
    assert clusters(findings, [0, 0]) == [[0], [1]]


def test_a_finding_without_a_place_does_not_bridge_two_files():
    groups = separately([at(place, "Missing null check") for place in ("a.py:3", "", "b.py:3")])
    assert not any({0, 2} <= set(group) for group in groups)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (at("db.py:14", "The query in get_user is parameterised"), 1),
        (at("db.py", "No SQL injection"), 1),
        (at("", "The query in get_user is parameterised"), 1),
        (at("db.py:15", "get_user is safe", detail="The name is bound to a placeholder."), 1),
        (at("page.py:8", "The last page is included in the total"), 2),
        (at("db.py:15", "get_user closes its connection"), None),
        (at("db.py:15", "get_user has a clear name"), None),
        (at("db.py:15", "The query in get_user has a timeout"), None),
        (at("db.py:18", "The query in get_order is parameterised"), None),
        (at("db.py:200", "The query is parameterised"), None),
        (at("admin.py:15", "The query in get_user is parameterised"), None),
        (at("db.py:15", "..."), None),
    ],
    ids=lambda value: getattr(value, "title", None),
)
@pytest.mark.parametrize("injection", [INJECTION, at("db.py:15", "SQL injection in get_user")], ids=["full", "bare"])
def test_a_claim_is_matched_with_the_finding_that_it_is_about(claim, expected, injection):
    findings = [at("db.py:1", "Unused import os"), injection, at("page.py:9", "Total omits the last page")]
    assert counterparts([claim], findings) == [expected]


def test_nothing_in_gives_nothing_out():
    assert clusters([], []) == []
    assert counterparts([], [INJECTION]) == []
    assert counterparts([INJECTION], []) == [None]


def invented(chance, count):
    return " ".join("".join(chance.choices("bcdfgkmprtvz", k=6)) for _ in range(count))


def test_duplicates_are_found_among_many():
    chance = random.Random(0)
    titles = [invented(chance, 8) for _ in range(500)]
    findings = [at("", title) for title in titles] + [at("", f"{invented(chance, 3)} {title}") for title in titles]
    assert separately(findings) == [[n, n + 500] for n in range(500)]
    assert counterparts(findings[500:], findings[:500]) == list(range(500))


@pytest.mark.parametrize(
    ("make", "groups"),
    [
        (lambda n: INJECTION, 1),
        (lambda n: at("a.py:1", f"Missing null check in handler_{n}"), 2000),
        (lambda n: at(f"m{n}.py:1", "Missing null check"), 2000),
        (lambda n: at("a.py:1", "Missing null check", detail=f"Seen in run {n}."), 1),
    ],
    ids=["identical", "templated", "in many files", "nearly identical"],
)
def test_many_alike_findings_are_quick(make, groups):
    findings = [make(n) for n in range(2000)]
    began = time.process_time()
    assert len(separately(findings)) == groups
    assert time.process_time() - began < 2


FINDINGS = st.lists(
    st.sampled_from([finding for pair in SAME + DIFFERENT for finding in pair])
    | st.builds(at, st.sampled_from(["", "a.py", "a.py:1", "a.py:-4", "b.py:1"]), st.text(min_size=1), st.text()),
    max_size=20,
)


@seed(1)
@settings(deadline=None, database=None)
@given(FINDINGS, st.randoms())
def test_the_groups_are_a_partition_that_ignores_the_order_of_the_input(findings, chance):
    reports = [chance.randrange(3) for _ in findings]
    groups = clusters(findings, reports)
    assert sorted(index for group in groups for index in group) == list(range(len(findings)))
    assert groups == sorted(map(sorted, groups))
    order = chance.sample(range(len(findings)), len(findings))
    shuffled = clusters([findings[i] for i in order], [reports[i] for i in order])
    assert sorted(sorted(order[i] for i in group) for group in shuffled) == groups


@seed(2)
@settings(deadline=None, database=None)
@given(FINDINGS)
def test_no_group_spans_two_files(findings):
    for group in separately(findings):
        assert len({findings[i].file.removeprefix("./") for i in group if findings[i].file}) <= 1
