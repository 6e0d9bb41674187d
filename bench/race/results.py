"""What a race finds, as `race --json` writes it and `report` reads it."""

from typing import TypedDict


class Run(TypedDict):
    seconds: float
    peak_mib: int
    digest: str


class Verdict(TypedDict):
    held: bool
    text: str
    ratio: float | None  # None unless mrx's output and memory passed their checks


class Outcome(TypedDict):
    about: str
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
