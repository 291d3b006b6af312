from ast import literal_eval

import pytest

from ai_workspace.common.meaning.store import digest_of
from tests.search.library import Library
from tests.support.hub import eventually, fresh
from tests.worker.test_runs import in_flower

FILES = {
    "bill.txt": "청구서\n11월분 유지보수 대금 4,350만원을 아래 계좌로 보내 주시기 바랍니다.",
    "leave.txt": "연차 휴가 규정\n입사 1년이 지나면 15일의 유급 휴가를 준다. 남은 휴가는 수당으로 지급한다.",
    "returns.txt": "Returns\nCustomers may send goods back within thirty days and get their money back in full.",
    "repairs.txt": "The supplier repairs defects free of charge for 24 months after acceptance.",
    "rent.txt": "The office lease runs for three years, and the deposit is 43,600,000 won.",
}


@pytest.fixture(scope="module")
def library(owner):
    return Library(owner)


@pytest.fixture(scope="module")
def shelf(owner, library):
    folder = owner.new_folder()
    library.index(folder, FILES)
    assert owner.finish("embed")["counts"]["pending"] == 0
    return folder


def found(library, query, folder, **options):
    """A busy machine can make the embedder too slow for a moment."""

    def answer():
        reply = library.search(query, folder, **options)
        return not any("words only" in each for each in reply["notices"]) and reply

    return [(hit["filename"], hit["match_mode"]) for hit in eventually(answer)["results"]]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("invoice", "bill.txt"),
        ("How many days of paid vacation do we get?", "leave.txt"),
        ("환불 규정", "returns.txt"),
        ("보증 기간은 얼마나 되나요?", "repairs.txt"),
        ("Is there a refund policy?", "returns.txt"),
    ],
)
def test_a_file_is_found_in_other_words(library, shelf, query, name):
    assert (name, "meaning") in found(library, query, shelf, limit=2)


def test_exact_things_stay_exact_and_unrelated_ones_find_nothing(library, shelf):
    assert found(library, "43,500,000원", shelf) == [("bill.txt", "all_terms")]
    assert found(library, "lease", shelf)[0] == ("rent.txt", "all_terms")
    nothing = ["43,700,000", "invoice 43,700,000", "invoice.pdf", "invoiceTotal", '"invoice"', "volcano eruptions"]
    assert [query for query in nothing if found(library, query, shelf)] == []


def test_filters_and_exclusions_hold_for_meaning_too(library, shelf):
    assert found(library, "invoice", shelf, type="pdf") == found(library, "invoice", f"{shelf}/nowhere") == []
    assert ("bill.txt", "meaning") not in found(library, "invoice -유지보수", shelf)


def test_progress_shows_and_a_deleted_files_vector_goes(owner, library, shelf):
    folder, text = owner.new_folder(), "Parking permits are renewed each spring."
    library.index(folder, {"a.txt": text, "copy.txt": text, "stays.txt": "Stays"})
    owner.finish("embed")
    [row] = library.sql("SELECT DISTINCT text FROM passages WHERE text LIKE 'Parking permits%'")

    def is_stored():
        return bool(library.sql("SELECT FROM passage_vectors WHERE digest = %s", digest_of(row["text"])))

    progress = owner.api("GET", "/index")["meaning"]
    assert is_stored() and progress["waiting"] == 0 and progress["ready"] > len(FILES)
    for name in ("a.txt", "copy.txt"):
        (folder / name).unlink()
    library.index()
    eventually(lambda: not is_stored())


def test_flower_shows_embedding_as_batches(owner, library):
    def has_shown_a_batch():
        library.index(owner.new_folder(), {"a.txt": fresh()})
        batches = in_flower(owner, taskname="documents.embed", state="SUCCESS")
        return any(literal_eval(each["result"])["passages"] for each in batches.values())

    eventually(has_shown_a_batch)
    owner.finish("embed")


def test_with_the_embedder_frozen_words_answer_and_meaning_catches_up(owner, library, shelf):
    folder = owner.new_folder()
    with owner.frozen("embedder"):
        library.index(folder, {"a.txt": "출장비 정산 안내\n교통비와 숙박비는 영수증을 첨부해 청구한다."})
        reply = library.search("출장비 정산", folder)
        assert reply["results"][0]["filename"] == "a.txt" and "words only" in reply["notices"][-1]
        assert owner.api("GET", "/index")["meaning"]["state"] == "unavailable"
        assert owner.api("GET", "/index")["meaning"]["waiting"] == 1
    owner.finish("embed")
    assert found(library, "business trip expenses", folder) == [("a.txt", "meaning")]


def test_what_was_stored_without_vectors_gets_them_at_the_next_start(owner, library, shelf):
    with owner.without("search"):
        library.sql("UPDATE passage_vectors SET model = 'an earlier one', vector = array_fill(0, '{384}')::halfvec")
    owner.finish("embed")
    assert found(library, "invoice", shelf)[0] == ("bill.txt", "meaning")
