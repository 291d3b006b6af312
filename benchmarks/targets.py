"""How a benchmark says whether its targets hold."""

from collections.abc import Sequence
from statistics import quantiles
from typing import NamedTuple


class Target(NamedTuple):
    name: str
    value: float
    limit: float


def p95(values: Sequence[float]) -> float:
    return quantiles(values, n=20)[-1]


def report(targets: Sequence[Target]) -> int:
    """Returns the exit status."""
    for name, value, limit in targets:
        print(f"{'ok  ' if value <= limit else 'MISS'} {name}: {value:.2f} (limit {limit})")
    return int(any(value > limit for _, value, limit in targets))
