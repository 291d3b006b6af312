"""Cell references."""

import re
from typing import NamedTuple, Self

MAX_ROW, MAX_COLUMN = 1_048_576, 16_384


def letters_of(column: int) -> str:
    return letters_of((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""


def _corner(reference: str) -> tuple[int, int]:
    """0 for the part that a whole row or column leaves out."""
    letters = reference.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(reference[len(letters) :] or 0), column


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, reference: str) -> Self:
        """From B2, $B$2:C9, B:C or 2:9."""
        corners = [_corner(each) for each in re.sub(r"\$", "", reference).upper().split(":")]
        rows, columns = (sorted(each) for each in zip(*corners, strict=True))
        return cls(rows[0] or 1, columns[0] or 1, rows[-1] or MAX_ROW, columns[-1] or MAX_COLUMN)

    def meets(self, other: "Area") -> bool:
        rows_meet = self.top <= other.bottom and other.top <= self.bottom
        return rows_meet and self.left <= other.right and other.left <= self.right

    def joined(self, other: "Area") -> "Area":
        return Area(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def __str__(self) -> str:
        first, last = f"{letters_of(self.left)}{self.top}", f"{letters_of(self.right)}{self.bottom}"
        return first if first == last else f"{first}:{last}"
