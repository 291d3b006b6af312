import json
import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_workspace.sensitive import find_sensitive, mask_all, mask_document, mask_note
from tests.sensitive.corpus import ORDINARY, SENSITIVE, assemble

DOCUMENT_KINDS = {"credential", "resident number", "card number"}
TOKEN = assemble("gh¦p_‹36›")


def full_width(text):
    return "".join(chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char for char in text)


def with_check_digit(digits):
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return digits + str(-total % 10)


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_ordinary_text_is_left_alone(text):
    for form in (text, unicodedata.normalize("NFD", text), full_width(text)):
        assert find_sensitive(form) == []
        assert mask_document(form) == mask_all(form) == (form, 0)


@pytest.mark.parametrize(("kind", "text", "masked"), SENSITIVE, ids=range(len(SENSITIVE)))
def test_the_value_and_nothing_else_is_masked(kind, text, masked):
    count = masked.count("[masked ")
    assert [finding.kind for finding in find_sensitive(text)] == [kind] * count
    assert mask_all(text) == (masked, count)
    assert mask_document(text) == ((masked, count) if kind in DOCUMENT_KINDS else (text, 0))
    assert find_sensitive(masked) == find_sensitive(mask_note(text)[0]) == []


@pytest.mark.parametrize(("kind", "text", "masked"), SENSITIVE, ids=range(len(SENSITIVE)))
def test_the_way_text_was_saved_changes_nothing(kind, text, masked):
    def saved(clean):
        return unicodedata.normalize("NFD", f"\ufeff회의록\u200b 정리\n{clean}\n끝").replace("\n", "\r\n")

    assert mask_all(saved(text))[0] == saved(masked)
    assert {finding.kind for finding in find_sensitive(full_width(text))} == {kind}


def test_invisible_characters_inside_a_value_go_with_it():
    assert mask_all(f"a {TOKEN[:9]}\u200b{TOKEN[9:]} b") == ("a [masked credential] b", 1)


def test_a_lone_surrogate_is_kept():
    broken = json.loads('"\\ud83d"')
    assert mask_document(f"{broken} {TOKEN}") == (f"{broken} [masked credential]", 1)


def test_a_value_is_found_wherever_it_stands_in_a_long_text():
    for padding in range(2**16 - 6, 2**16 + 2):
        assert mask_document("가" * padding + TOKEN) == ("가" * padding + "[masked credential]", 1)


def test_a_very_long_token_is_masked_to_its_end():
    assert mask_document(assemble("ey¦J‹30›.‹9000›.‹3000› ok")) == ("[masked credential] ok", 1)


@pytest.mark.parametrize("form", ["api_key={} ok", 'token: "{}" ok', "Bearer {} ok", "password={} ok"])
def test_a_very_long_named_value_is_masked_to_its_end(form):
    assert mask_document(form.format(assemble("‹5000›"))) == (form.format("[masked credential]"), 1)


def test_a_name_that_splits_into_words_in_many_ways_is_judged():
    text = "token: " + "aa-" * 40 + "!"
    assert mask_document(text) == (text, 0)


def test_a_column_of_order_numbers_survives_chance_checksums():
    chance = random.Random(1)
    table = "\n".join(f"2026-03-15\t4{chance.randrange(10**15):015}\t12,000" for _ in range(3000))
    assert mask_document(table) == (table, 0)


def test_rows_of_figures_survive_chance_checksums():
    chance = random.Random(2)
    for width in (4, 5, 12):
        rows = (" ".join(str(chance.randrange(1000, 10000)) for _ in range(width)) for _ in range(1000))
        table = "\n".join(f"Region {row}" for row in rows)
        assert mask_document(table) == (table, 0)


def test_a_column_of_cards_is_masked_beside_a_column_of_order_numbers():
    chance = random.Random(3)
    cards = [with_check_digit(f"4{chance.randrange(10**14):014}") for _ in range(200)]
    table = "\n".join(f"20260315{row:08}\t{card}\t12,000" for row, card in enumerate(cards))
    masked, count = mask_document(table)
    assert count == 200
    assert masked.count("20260315") == 200


PIECES = [text for _, text, _ in SENSITIVE] + ORDINARY


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(PIECES) | st.text("각\u1100\u1161\u11a8\u11ff\u200b\u3000０-@:/ \n", max_size=6), max_size=6
    )
)
def test_findings_are_ordered_and_masking_keeps_the_rest(pieces):
    text = "".join(pieces)
    rebuilt, position = "", 0
    findings = find_sensitive(text)
    for finding in findings:
        assert position <= finding.start < finding.end <= len(text)
        rebuilt += f"{text[position : finding.start]}[masked {finding.kind}]"
        position = finding.end
    rebuilt += text[position:]
    if not find_sensitive(rebuilt):
        assert mask_all(text) == (rebuilt, len(findings))
    assert find_sensitive(mask_all(text)[0]) == []


def test_a_value_that_masking_uncovers_is_masked_too():
    masked = "curl -u [masked e-mail address]:[masked credential] x"
    assert mask_all("curl -u kim@corp.com:" + "Abc123x x") == (masked, 2)
    assert find_sensitive(masked) == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Repo is at /Users/¦kim/dev/wms.", "Repo is at ~/dev/wms."),
        ("cd /home/¦kim then src/app", "cd ~ then src/app"),
        (r"C:\Users\¦Jane Doe\Documents\tax.xlsx", r"~\Documents\tax.xlsx"),
        ("/mnt/c/Users/¦jane/code", "~/code"),
        (unicodedata.normalize("NFD", "/Users/¦지훈/문서/제안서.docx"), "~/문서/제안서.docx"),
        ("/volume1/homes/¦jane/a.pdf", "~/a.pdf"),
        ("/Volumes/¦Backup/photos", "[masked private path]"),
    ],
)
def test_a_note_keeps_a_path_without_its_home_folder(text, kept):
    assert mask_note(assemble(text)) == (kept, ["private path"])


def test_a_note_names_each_kind_once_and_hides_what_a_path_holds():
    note = assemble(f"Mail a¦@corp.com and b¦@corp.com /home/¦kim/{TOKEN}")
    masked = "Mail [masked e-mail address] and [masked e-mail address] ~/[masked credential]"
    assert mask_note(note) == (masked, ["e-mail address", "private path", "credential"])
