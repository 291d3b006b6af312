"""English stems and stop words."""

import threading

import Stemmer

_STOP_WORDS = """
a about after all also am an and any are as at be because been before being between both but by can could d did do
does doing for from had has have having he her here hers him his how i if in into is it its just ll m me my of on or
our ours re s shall she should so some such t than that the their theirs them then there these they this those through
to too us ve very was we were what when where which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# In capitals these are names, not stop words.
ACRONYMS = frozenset({"IT", "US", "WHO", "AS", "CAN"})

_local = threading.local()


def stem(word: str) -> str:
    # A stemmer keeps state between calls, so each thread has its own.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(word))
