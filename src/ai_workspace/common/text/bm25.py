"""Okapi BM25."""

from math import log

K1 = 1.2
B = 0.75


def idf(containing: float, total: float) -> float:
    return log(1 + (max(total - containing, 0) + 0.5) / (containing + 0.5))


def term_score(weight: float, frequency: float, length: float, mean_length: float) -> float:
    """What one term adds to a text's score. `weight` is the term's `idf`."""
    return weight * frequency * (K1 + 1) / (frequency + K1 * (1 - B + B * length / mean_length))
