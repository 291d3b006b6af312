"""What a photograph without writing costs, against OCR of it, and whether photographed receipts are still read.

python -m benchmarks.photos [--photos 10] [--width 4000] [--folder DIR]
"""

import argparse
import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.targets import Target, report
from tests.extraction import photos
from workspace_search.extraction import ExtractionError, Limits
from workspace_search.extraction.ocr.reading import upright_reading
from workspace_search.extraction.pipeline import extract


def _processor_seconds(work: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def _text(data: bytes) -> str:
    with suppress(ExtractionError):
        return extract(data, "photo.jpg", Limits(), ocr=True).text
    return ""


def _jpeg(photo: Image.Image) -> bytes:
    file = io.BytesIO()
    photo.save(file, "JPEG", quality=90)
    return file.getvalue()


def _scenes(options: argparse.Namespace) -> Iterator[Image.Image]:
    if options.folder:
        yield from (Image.open(path).convert("L") for path in sorted(options.folder.iterdir())[: options.photos])
    else:
        yield from (photos.scene(seed, (options.width, options.width * 3 // 4)) for seed in range(options.photos))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=10)
    parser.add_argument("--width", type=int, default=4000)
    parser.add_argument("--folder", type=Path, help="your own photographs without writing, in place of generated ones")
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    _text(_jpeg(Image.new("L", (9, 9))))  # Loads the libraries.
    tested, recognised, missed = 0.0, 0.0, 0
    for number, scene in enumerate(_scenes(options)):
        tested += _processor_seconds(partial(_text, _jpeg(scene)))
        recognised += _processor_seconds(partial(upright_reading, scene, time.monotonic() + Limits().ocr_seconds))
        receipt = photos.with_receipt(scene, letter=scene.width // 50, tilt=number % 7 * 3 - 9)
        missed += photos.RECEIPT[-1][1] not in _text(_jpeg(receipt))
    print(f"processor time without writing: {tested:.1f} s, against {recognised:.1f} s of OCR")
    return report(
        [
            Target("a photograph without writing, against OCR", tested / recognised, 0.1),
            Target("receipts whose total is missed", missed, 0),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
