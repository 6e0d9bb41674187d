"""What a race finds, as `race --json` writes it and `report` reads it."""

import statistics
from typing import TypedDict


class Run(TypedDict):
    seconds: float
    peak_mib: int


class Verdict(TypedDict):
    held: bool
    text: str
    ratio: float | None  # None unless mrx's output and memory passed their checks


class Outcome(TypedDict):
    target: float
    entered: list[str]
    best: dict[str, Run]  # by contender; one that always failed is absent
    verdict: Verdict


class Results(TypedDict):
    mb: int
    seed: int
    runs: int
    machine: str
    versions: dict[str, str]
    jobs: dict[str, Outcome]


def fastest_rival(best: dict[str, Run]) -> str:
    return min((who for who in best if who != "mrx"), key=lambda who: best[who]["seconds"])


def mean_ratio(results: Results) -> float:
    """Gives the geometric mean over the jobs that have a ratio, or 0."""
    ratios = [ratio for outcome in results["jobs"].values() if (ratio := outcome["verdict"]["ratio"])]
    return statistics.geometric_mean(ratios) if ratios else 0
