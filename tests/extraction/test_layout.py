"""However text and rules are strewn over a page, the layout loses no letter and repeats none."""

import random
from collections import Counter

from workspace_search.extraction.layout import Box, Paragraph, Phrase, Rule, Rules, read_layout

TEXTS = [
    "1,200",
    "45",
    "(3)",
    "$",
    "-",
    "Total",
    "the cat sat on the mat, and it slept",
    "2.",
    "Rent:",
    "mainte-",
    "합",
]


def letters(texts):
    return Counter(letter for text in texts for letter in text if letter.isalnum())


def test_no_letter_is_lost():
    before = []
    for seed in range(600):
        rng = random.Random(seed)
        xs = range(0, 400, rng.choice([10, 40, 90]))
        pieces = []
        for order in range(rng.choice([2, 5, 15, 40])):
            x, y, text = rng.choice(xs), rng.choice([12, 12, 5]) * rng.randrange(12), rng.choice(TEXTS)
            pieces.append(Phrase(text, x, x + 5 * len(text), y, rng.choice([10, 10, 10, 6, 20]), order))
        horizontal = [Rule(12 * rng.randrange(12) + 2, 0, rng.choice([200, 400])) for _ in range(rng.choice([0, 6]))]
        vertical = [Rule(rng.choice(xs) - 1, 0, rng.choice([70, 150])) for _ in range(rng.choice([0, 5]))]
        before = read_layout(pieces, Rules(sorted(horizontal), sorted(vertical)), Box(0, 0, 600, 800), before=before)
        rows = [row for block in before for row in ([[block.text]] if isinstance(block, Paragraph) else block.rows)]
        assert letters(cell for row in rows for cell in row) == letters(piece.text for piece in pieces), seed
