import pytest

from workspace_search.extraction import ExtractionError, Extractor


@pytest.fixture(scope="session")
def extractor():
    with Extractor() as shared:
        yield shared


@pytest.fixture(scope="session")
def extract(extractor):
    """Extracts a file, and checks what must hold for every one."""

    def run(data, filename, *, ocr=False):
        found = extractor.extract(data.encode() if isinstance(data, str) else data, filename, ocr=ocr)
        assert "".join(found.text[each.start : each.end] for each in found.passages) == found.text
        assert all(each.start < each.end for each in found.passages)
        assert all(len(" ".join(found.text[each.start : each.end].split())) <= 2400 for each in found.passages)
        return found

    return run


@pytest.fixture(scope="session")
def text_of(extract):
    return lambda data, filename: extract(data, filename).text


@pytest.fixture(scope="session")
def refusal(extract):
    def run(data, filename):
        with pytest.raises(ExtractionError) as caught:
            extract(data, filename)
        return caught.value

    return run
