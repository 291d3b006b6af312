"""Seeded damage to well-formed input. FUZZ=50 makes every test here run 50 times as many cases."""

import json
import os
import random
import re

from tests.extraction.builders import archive, parts_of

DEPTH = int(os.environ.get("FUZZ", "1"))

_NUMBERS = (b"0", b"-1", b"255", b"65536", b"2147483648", b"9" * 30, b"1e308", b"NaN", b"")
_BYTES = (b"\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\xed\xa0\x80", b"\\ud800", b"\\u0000", b"\r")
_VALUES = (None, True, -1, 2**70, 1e308, "", " ", "\0", "\ud800", "x" * 5000, "0001-01-01", "9999-12-31T23:59:59-23:00")


def cases(count, *seeds, mutate=None):
    """The same ones on every run, and a deeper run starts with those of a shallower one."""
    for number in range(count * DEPTH):
        chance = random.Random(number)
        case = chance.choice(seeds)
        for _ in range(chance.randint(1, 3)):
            case = (mutate or damaged)(chance, case)
        yield case


def damaged(chance, data):
    start = chance.randint(0, len(data))
    end = min(len(data), start + chance.choice((1, 2, 4, 16, 200)))
    match chance.randrange(6):
        case 0 if numbers := list(re.finditer(rb"\d+", data)):
            start, end = chance.choice(numbers).span()
            new = chance.choice(_NUMBERS)
        case 1:
            new = data[start:end] * chance.choice((0, 2, 300))
        case 2:
            elsewhere = chance.randint(0, len(data))
            new = data[elsewhere : elsewhere + end - start]
        case 3 if tags := list(re.finditer(rb"<[^<>]+/>| [\w:]+=\"[^\"]*\"|\\[a-z]+\d*", data)):
            (start, end), new = chance.choice(tags).span(), chance.choice((b"", chance.choice(tags)[0]))
        case 4:
            new = chance.randbytes(end - start)
        case _:
            new = chance.choice(_BYTES)
            end = start + len(new)
    return data[:start] + new + data[end:]


def damaged_inside(chance, data):
    """An archive stays whole and one of its parts is damaged, or its checksums would refuse nearly every case."""
    if not data.startswith(b"PK"):
        return damaged(chance, data)
    parts = parts_of(data)
    name = chance.choice([name for name in parts if not re.search("theme|[lL]ayout|Master|docProps|Effects", name)])
    return archive(parts | {name: damaged(chance, parts[name])})


def with_odd_value(chance, value):
    """A JSON value with one value in it replaced or left out."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.1:
        return chance.choice((*_VALUES, [value], {"": value}, [], {}))
    changed = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del changed[key]
    else:
        changed[key] = with_odd_value(chance, value[key])
    return changed


def json_cases(count, *seeds):
    return (json.dumps(case).encode() for case in cases(count, *seeds, mutate=with_odd_value))
