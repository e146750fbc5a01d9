"""How long a search of a folder's documents takes, the first time and later."""

import random
import subprocess
from itertools import accumulate

from podium.demo import client
from podium.model.places import PLUGIN_ROOT
from rig import head, median_ms, row, staged

SEARCH = ["sh", PLUGIN_ROOT / "scripts/podium", "team", "search_document"]
WORDS = ["the", "of", "and", "to", "is", *(f"word{number}" for number in range(30_000))]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUESTION = "what is the word40 of word300 and word5000"
COMMON = "word0 word1 word2"


def document(number: int) -> str:
    """1,200 words, as unevenly frequent as those of a real language."""
    chance = random.Random(number)
    lines = [" ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=12)) + ".\n" for _ in range(100)]
    return "\n".join("".join(lines[first : first + 5]) for first in range(0, 100, 5))


def searches(size: int) -> None:
    with staged({f"papers/p{number // 100}/d{number}.md": document(number) for number in range(size)}) as stage:
        root, env = stage.project.root, client.environment(stage.model, stage.home)
        first = median_ms([*SEARCH, QUESTION], root, env, times=1)
        assert f"8 passages from {size} documents" in subprocess.check_output(
            [*SEARCH, COMMON], cwd=root, env=env, text=True
        )
        row(f"First `search_document` among {size:,} documents", f"{first / 1000:.1f} s")
        for name, query in (("a question", QUESTION), ("words that most passages hold", COMMON)):
            taken = median_ms([*SEARCH, query], root, env, times=11)
            row(f"A later one, for {name}", f"{taken:.0f} ms", "300 ms" if size <= 1000 else "")


if __name__ == "__main__":
    head("measure", "result", "target")
    for size in (1000, 10_000):
        searches(size)
