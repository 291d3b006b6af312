"""Our smaller parsers, on damaged input: each gives a value, or an error that is meant for the user."""

import io
import json
from contextlib import suppress

import pytest

from ai_workspace.api.base import compact_json
from ai_workspace.api.errors import HubError
from ai_workspace.cli.transfer.reading import json_array, json_lines
from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.decoding import NotText, decode
from ai_workspace.connect.formats import edit_json, edit_toml, set_hooks, set_server
from ai_workspace.sensitive import find_sensitive, mask_all
from tests.fuzz.mutations import cases, json_cases
from tests.sensitive.corpus import SENSITIVE
from workspace_memory.publication import event_file, format_file, inbox
from workspace_memory.recall.question import read_question
from workspace_search.extraction.readers.number_format import format_number
from workspace_worker.sync.remote import read_remote

ENTRY = {"stamp": "2026-01-05T09:00:00+09:00", "memory": {"topic": "견적", "repo": "a", "todo": ["Call 3 times"]}}
MARKDOWN = "# 견적\n\n## DECISIONS\n- Keep 3\n  of them\n\n## TODO\n1. [x] Call\n\n## NEXT\nWait\n".encode()


def accepted(parse, inputs):
    """What it made of those that it did not refuse. Any error but ours fails the test."""
    results = []
    for each in inputs:
        with suppress(HubError):
            results.append(parse(each))
    assert results, "Nothing got past the first check."
    return results


def texts(count, *seeds):
    return (case.decode(errors="ignore") for case in cases(count, *(seed.encode() for seed in seeds)))


def test_an_inbox_entry_becomes_an_event_that_another_server_takes():
    entries = accepted(lambda data: inbox.read("inbox/a", data, 0), [*cases(500, MARKDOWN), *json_cases(500, ENTRY)])
    for event in (entry.event for entry in entries):
        assert event_file.from_fields(json.loads(event_file.write(event).encode())) == event


def test_event_files():
    fields = event_file.fields_of(inbox.read("inbox/a.md", MARKDOWN, 0).event)
    files = [*json_cases(1000, fields), *cases(300, json.dumps(fields).encode()), json.dumps(fields).encode()]
    events = accepted(lambda data: event_file.from_fields(event_file.json_object(data)), files)
    assert {event.digest for event in events} == {fields["digest"]}


def test_the_format_file():
    fields = {"format": 1, "time_zone": "Asia/Seoul"}
    files = [*json_cases(200, fields), *cases(500, json.dumps(fields).encode())]
    assert all(zone.key for zone in accepted(format_file.read, files))


def test_remote_addresses():
    seeds = ("https://git.example.com:8443/a/b.git", "git@github.com:a/b.git", "ssh://git@[::1]:22/a", "/srv/a.git")
    remotes = accepted(lambda address: read_remote(address, "https://github.com"), texts(2000, *seeds))
    assert not [remote for remote in remotes if remote.address.startswith("-") or not remote.address.isprintable()]


def test_clients_configs():
    def change(config):
        set_server(config, "servers", {"command": "ours"})
        set_hooks(config, {"Stop": {"hooks": [{"type": "command", "command": "ours"}]}})

    config = {"servers": {"a": {"command": "b"}}, "hooks": {"Stop": [{"hooks": [{"command": "c"}]}]}}
    edited = accepted(lambda data: edit_json(data.decode(), change), json_cases(500, config))
    toml = texts(300, 'model = "a" # 1\n[servers.a]\nargs = [1, 2]\n[[other]]\nb.c = {d = 2026-01-05}\n')
    edited += accepted(
        lambda text: edit_toml(text, lambda each: set_server(each, "servers", {"command": "ours"})), toml
    )
    assert all("ours" in text for text in edited)


def test_number_formats_always_show_something():
    seeds = (
        '#,##0.00"원";[Red]\\(#,##0\\);"-";@',
        '[$-412]yyyy"년" m/d AM/PM h:mm:ss.00',
        "[>=100]0.0,%;# ?/8",
        "0.0E+00",
    )
    for code in texts(1000, *seeds):
        for value in ("0", "-1234.5", "46000.75", "1e308"):
            assert format_number(value, code).strip(), (value, code)


def test_questions():
    for query in texts(1000, "고객 제안서 어디까지 했지?", "what did we decide last week about C++ 2,200,000"):
        assert read_question(query) == read_question(query + " ")


def test_masking_changes_a_text_exactly_when_something_is_found():
    for text in texts(1000, *(text for _, text, _ in SENSITIVE)):
        masked, count = mask_all(text)
        assert bool(count) == bool(find_sensitive(text)) == (masked != text), text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16", "utf-16-be", "utf-32"])
def test_decoded_text_can_be_stored(encoding):
    for data in cases(60, ("견적 합계는 3,500원입니다. Total due.\r\n" * 3).encode(encoding)):
        with suppress(NotText):
            assert decode(data).encode().decode() == decode(data)


def test_json_streams_give_only_objects_or_say_what_they_skipped():
    objects = [{"mapping": {"a": [number, '}]"{']}} for number in range(4)]
    lines = "\n".join(map(compact_json, objects)).encode()
    for read, whole in (
        (json_lines, lines),
        (lambda *each: json_array(*each, "mapping"), json.dumps(objects).encode()),
    ):
        for data in cases(500, whole):
            assert all(isinstance(each, dict) for _, each in read(io.BytesIO(data), "a", Report()))
