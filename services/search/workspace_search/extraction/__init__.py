"""Turns a file's bytes into text and passages. Importing this is cheap: the readers load in a child process."""

from ai_workspace.common.formats import is_supported

from .extractor import Extractor
from .model import EXTRACTOR_VERSION, Extraction, ExtractionError, Limits, Passage, Reason, TableSpan
from .offline import tame_unstructured
from .tesseract import ocr_available

tame_unstructured()

__all__ = [
    "EXTRACTOR_VERSION",
    "Extraction",
    "ExtractionError",
    "Extractor",
    "Limits",
    "Passage",
    "Reason",
    "TableSpan",
    "is_supported",
    "ocr_available",
]
