"""Keeps unstructured, and every other reader, off the network."""

import os
import sys

_NETWORK_EVENTS = frozenset({"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"})


def tame_unstructured() -> None:
    """Call before unstructured is imported: the import itself reports to its makers."""
    os.environ["DO_NOT_TRACK"] = "1"
    os.environ["UNSTRUCTURED_DISABLE_NOTICE"] = "1"
    _replace_tokenizer()


def go_offline() -> None:
    sys.addaudithook(_refuse_network)


def _replace_tokenizer() -> None:
    """unstructured's tokenizer downloads a spaCy model on first use, and takes seconds to import.

    It only helps to label a paragraph as narrative or not, which nothing here uses.
    """
    module = type(sys)("unstructured.nlp.tokenize")
    vars(module).update(sent_tokenize=lambda text: [text], word_tokenize=str.split, pos_tag=lambda text: [])
    sys.modules[module.__name__] = module


def _refuse_network(event: str, _arguments: tuple[object, ...]) -> None:
    if event in _NETWORK_EVENTS:
        raise PermissionError("Extraction does not use the network.")
