"""How well duplicate findings are merged, and how fast.

FINDINGS is the path of a JSONL file, one pull request a line: {"findings": [{"agent", "title", "cluster"}]}.
"""

import json
import os
import random
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

from podium.findings.cluster import clusters
from podium.model.work import Finding
from rig import head, row

Review = list[dict[str, str]]
SEEDS = 20


def counts(reviews: Iterable[Review]) -> tuple[int, int, int]:
    """The pairs merged rightly, the pairs merged, and the pairs that are duplicates."""
    right = merged = duplicates = 0
    for review in reviews:
        agents = [entry["agent"] for entry in review]
        findings = [Finding(entry["title"], "medium", "") for entry in review]
        groups = clusters(findings, [agents.index(agent) for agent in agents])
        found = {pair for group in groups for pair in combinations(group, 2)}
        true = {(i, j) for i, j in combinations(range(len(review)), 2) if review[i]["cluster"] == review[j]["cluster"]}
        right, merged, duplicates = right + len(found & true), merged + len(found), duplicates + len(true)
    return right, merged, duplicates


def scores(right: int, merged: int, duplicates: int) -> str:
    return (
        f"{right / (merged or 1):.3f} / {right / (duplicates or 1):.3f} / {2 * right / (merged + duplicates or 1):.3f}"
    )


def drawn(reviews: Sequence[Review], tools: int) -> Iterator[Review]:
    for seed in range(SEEDS):
        chance = random.Random(seed)
        for review in reviews:
            agents = sorted({entry["agent"] for entry in review})
            chosen = chance.sample(agents, min(tools, len(agents)))
            yield [entry for entry in review if entry["agent"] in chosen]


def singletons(reviews: Sequence[Review]) -> Iterator[Review]:
    for seed in range(SEEDS):
        chance = random.Random(seed)
        for review in reviews:
            yield list({entry["cluster"]: entry for entry in chance.sample(review, len(review))}.values())


def main() -> None:
    if not os.environ.get("FINDINGS"):
        sys.exit("Set FINDINGS to the path of a JSONL file of labelled findings.")
    lines = Path(os.environ["FINDINGS"]).read_text(encoding="utf-8").split("\n")
    reviews = [json.loads(line)["findings"] for line in lines if line.strip()]
    row("Precision / recall / F1, all tools", scores(*counts(reviews)), "precision and F1 >= 0.95")
    for tools in (4, 3, 2):
        row(f"Precision / recall / F1, {tools} tools drawn, {SEEDS} seeds", scores(*counts(drawn(reviews, tools))))
    distinct = list(singletons(reviews))
    pairs = sum(len(review) * (len(review) - 1) // 2 for review in distinct)
    row("Pairs wrongly merged, one finding per fault", f"{counts(distinct)[1]} of {pairs}")

    alike = [Finding(f"Missing null check in handler_{n}", "low", "Check it.") for n in range(2000)]
    began = time.perf_counter()
    clusters(alike, range(len(alike)))
    row("Group 2,000 templated findings", f"{(time.perf_counter() - began) * 1000:.0f} ms", "< 1000 ms")


if __name__ == "__main__":
    head("measure", "result", "target")
    main()
