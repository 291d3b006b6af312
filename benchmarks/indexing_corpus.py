"""Generates a seeded folder of office files, half in Korean, whose words follow Zipf's law."""

import io
import random
import re
import zipfile
from functools import cache
from itertools import accumulate
from pathlib import Path

from tests.support import documents

KINDS = ["pdf"] * 6 + ["docx"] * 5 + ["xlsx"] * 3 + ["pptx"] * 2 + ["md", "md", "txt", "txt"]
PAGES, PARAGRAPHS_PER_PAGE, ROWS, SLIDES = 3, 6, 100, 8

_VOCABULARY = 50_000
_COMMON = "the of and to in is for that with on as by will be this are from at or"
_PARTICLES = ["", "", "", "은", "는", "이", "가", "을", "를", "의", "에", "에서", "으로", "한다", "했다"]
_SLOT = re.compile(r"SLOT(\d+)X\d+|777\d{6}")


@cache
def _vocabulary(korean: bool) -> tuple[list[str], list[float]]:
    rng = random.Random(korean)
    if korean:
        parts, lengths = [chr(code) for code in rng.sample(range(ord("가"), ord("힣")), 1000)], (2, 2, 2, 3, 3, 4)
    else:
        parts = [a + b + c for a in "bcdfghlmnprstvw" for b in "aeiou" for c in ("", "n", "r", "s", "t", "l")]
        lengths = (2, 2, 3)
        rng.shuffle(parts)
    weights = _zipf(len(parts))
    made = ("".join(rng.choices(parts, cum_weights=weights, k=rng.choice(lengths))) for _ in range(3 * _VOCABULARY))
    words = list(dict.fromkeys([*([] if korean else _COMMON.split()), *made]))[:_VOCABULARY]
    return words, _zipf(len(words))


def _zipf(count: int) -> list[float]:
    return list(accumulate(1 / (rank + 2.7) for rank in range(count)))


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.korean = self.rng.random() < 0.5

    def words(self, count: int) -> str:
        vocabulary, weights = _vocabulary(self.korean)
        words = self.rng.choices(vocabulary, cum_weights=weights, k=count)
        return " ".join([word + self.rng.choice(_PARTICLES) for word in words] if self.korean else words)

    def amount(self) -> int:
        return self.rng.randrange(1, 5000) * 1000

    def paragraph(self) -> str:
        return f"{self.words(16)}. {self.words(14)} {self.amount():,}. {self.words(16)}."

    def page(self) -> str:
        return "\n".join([f"# {self.words(3)}", *(self.paragraph() for _ in range(PARAGRAPHS_PER_PAGE))])

    def fill(self, slot: re.Match[str]) -> str:
        if not slot[1]:
            return str(self.amount())
        return self.words(int(slot[1])) if int(slot[1]) else self.paragraph()


@cache
def _template(kind: str) -> tuple[bytes, dict[str, str]]:
    """A file made by the real library, split into its fixed parts and those with slots, which is far quicker."""
    numbers = iter(range(10**6))

    def slot(words: int) -> str:
        return f"SLOT{words}X{next(numbers)}"

    def rows(count: int) -> list[list[object]]:
        return [[slot(2), slot(1), 777_000_000 + next(numbers), slot(4)] for _ in range(count)]

    if kind == "docx":
        pages = ["\n".join([f"# {slot(3)}", *(slot(0) for _ in range(PARAGRAPHS_PER_PAGE))]) for _ in range(PAGES)]
        data = documents.docx(*pages, rows(5))
    elif kind == "xlsx":
        data = documents.xlsx([["Item", "Owner", "Amount", "Note"], *rows(ROWS)])
    else:
        data = documents.pptx(*("\n".join([slot(3), *(slot(8) for _ in range(5))]) for _ in range(SLIDES)))
    fixed, variable = io.BytesIO(), {}
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(fixed, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            if _SLOT.search(text := source.read(name).decode(errors="replace")):
                variable[name] = text
            else:
                target.writestr(name, source.read(name))
    return fixed.getvalue(), variable


def _file(kind: str, writer: Writer) -> bytes:
    if kind in ("md", "txt"):
        return "\n".join(writer.page() for _ in range(PAGES)).replace("\n", "\n\n").encode()
    if kind == "pdf":
        return documents.pdf(*(re.sub(r"(.{36,}?) ", "\\1\n", writer.page()[2:]) for _ in range(PAGES)))
    fixed, variable = _template(kind)
    file = io.BytesIO(fixed)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as package:
        for name, text in variable.items():
            package.writestr(name, _SLOT.sub(writer.fill, text))
    return file.getvalue()


def generate(folder: Path, count: int) -> list[Path]:
    """Files that are there from an earlier run are kept."""
    paths = []
    for number in range(count):
        kind, writer = KINDS[number % len(KINDS)], Writer(number)
        path = folder / f"team-{number // 1000}" / f"project-{number // 50}" / f"{writer.words(2)} {number}.{kind}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_file(kind, writer))
        paths.append(path)
    return paths


def generate_giants(folder: Path) -> list[Path]:
    """An 800-page DOCX and a sheet of 200,000 rows."""
    book, sheet, writer = folder / "book.docx", folder / "ledger.xlsx", Writer(-1)
    folder.mkdir(parents=True, exist_ok=True)
    if not book.exists():
        book.write_bytes(documents.docx(*(writer.page() for _ in range(800))))
    if not sheet.exists():
        sheet.write_bytes(documents.xlsx([[row, writer.words(2), writer.amount()] for row in range(200_000)]))
    return [book, sheet]


def queries(count: int) -> list[str]:
    """Keywords, questions and amounts in turn."""
    writers = [Writer(-2 - number) for number in range(count)]
    return [
        (writer.words(2), writer.words(8), f"{writer.words(1)} {writer.amount()}")[number % 3]
        for number, writer in enumerate(writers)
    ]
