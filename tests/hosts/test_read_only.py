"""A squad's specialists may run what only reads, and nothing else. No command here is run."""

import subprocess
import sys
from pathlib import Path

import pytest

import podium
from podium.hosts.claude.guard import inspect
from podium.hosts.claude.payload import Agent, Payload
from podium.hosts.claude.shell_text import only_reads_git

READING = r"""
git log --oneline -20 -- 'src/*.py'
git -C "my project" --no-pager show HEAD~2:src/a.py | sed -n '10,40p'
git -c color.ui=never diff main...HEAD --stat 2>&1 | tail -n 5
git diff @{u}..HEAD^ --no-ext-diff
git log -STODO --format='%h %s' v1.0..
git grep --extended-regexp 'a|git reset' || echo none
git blame -L 10,20 a.py; git ls-tree -r HEAD; git cat-file -p HEAD
git describe --tags --abbrev=0 2>/dev/null || git rev-list --max-parents=0 HEAD
git tag
git tag --sort -creatordate | head
git tag -l 'v*' --sort=-v:refname
git branch -a --contains HEAD
git remote -v && git stash list && git config --get user.name && git symbolic-ref --short HEAD
git ls-files -z | xargs -0 -n 50 wc -l | sort -rn | head
cd ~/project && ls -la src/*.{py,js} docs/[a-c]?.md
grep -rnE "eval\(|exec\(|\$\(|end$" --include=*.py .
grep -n "a != \"b\"" my\ file.py
grep -rn '$(rm x) > `y`' .
rg -n --pretty -g '!tests' 'TODO' | cut -d: -f1 | sort | uniq -c
find . \( -name '*.py' -o -name '*.js' \) ! -path './.git/*' -executable
sed -n -e '1,5p;9p' -e '/^def write/,/^$/p' a.py
nl -ba a.py | sed 's|^ *||g' | tr -d '\r'
awk -F: 'NR>=10 && NR<=20 {print NR " | " $0}' a.py
jq '.scripts | keys' package.json
LC_ALL=C sort -u -k2 a.txt
[ -f a.py ] && stat a.py; file a.py; diff a.py b.py; pwd; which ruff; command -v ruff
""".strip().splitlines()

NOT_READING = r"""
pytest -q
python -c 'print(1)'
./cat a.py
npm audit
rm a.py
ls && touch a
ls || touch a
ls | tee a
ls & touch a
ls a#b; touch a
cat a > b
cat a>>b
cat a 2>errors
cat <<END
echo $(touch a)
echo "$(touch a)"
echo "`touch a`"
diff <(ls) a
(touch a)
for f in *; do cat $f; done
cat 'unclosed
find . -delete
find . -exec cat {} \;
find . -fprint a
sed -i s/a/b/ a
sed -ni 1p a
sed -n 1p a --in-place
sed -n '1w out' a
sed -e 1p -e 's/a/b/w out' a
sed s/a/b/e a
sed -f script a
awk '{print > "out"}' a
awk 'BEGIN {system("make")}'
awk -f script a
sort -ro a a
sort --output=a a
uniq a b
tree -o a
rg --pre ./script x
ls | xargs rm
ls | xargs -n 1 git tag
command make
GIT_EXTERNAL_DIFF=./script git diff
git -c diff.external=./script diff
git diff --output=a
git grep -O x
git tag v1
git tag -a v1 -m one
git tag -l -d v1
git branch new
git branch -v new
git config user.name Me
git reflog expire --all
git remote add a b
git symbolic-ref HEAD refs/heads/a
git stash
git fetch
git apply a.patch
git
""".strip().splitlines()


def answer(command, role="specialist"):
    payload = Payload({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
    return inspect(payload, Agent(role, None))


@pytest.mark.parametrize("command", [*READING, "# What's here?\nls # all\n\n# Next\ngrep -r \\\n  x . |\n  head\n"])
def test_guard_says_nothing_about_a_command_that_reads(command):
    assert answer(command) is None


@pytest.mark.parametrize("command", [*NOT_READING, "ls\nmake", "ls # it's\nmake # isn't", "ls # a \\\nmake", ""])
def test_any_other_command_is_denied_with_a_way_forward(command):
    verdict = answer(command)["hookSpecificOutput"]
    assert verdict["permissionDecision"] == "deny"
    assert "squads only read" in verdict["permissionDecisionReason"]
    assert "in your report" in verdict["permissionDecisionReason"]


def test_other_roles_still_run_the_projects_code():
    assert answer("pytest -q", "lawliet") is None


@pytest.mark.parametrize("command", ["git log || echo none", "git diff *", "git tag", "git log | cat /etc/hosts", ""])
def test_no_more_is_approved_in_the_users_name(command):
    assert not only_reads_git(command, Path("/project"))


def test_other_agents_do_not_load_the_rules():
    code = "import sys, podium.hosts.claude.hooks; sys.exit('podium.hosts.claude.read_only' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(podium.__file__).parents[1], check=True)
