"""The child process: its limits, its life and its silence."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import billiard
import psutil
import pytest

from tests.extraction import builders
from tests.support import documents
from workspace_search.extraction import ExtractionError, Extractor, Limits

MIB = 1024 * 1024


def reason(extractor, data, filename):
    with pytest.raises(ExtractionError) as caught:
        extractor.extract(data, filename, ocr=False)
    return caught.value.reason, str(caught.value)


def works(extractor):
    return extractor.extract(b"next file", "a.txt", ocr=False).text == "next file"


def start(extractor):
    """Use an extractor once, and return the process that this started."""
    before = set(psutil.Process().children())
    assert works(extractor)
    (child,) = set(psutil.Process().children()) - before
    return child


def test_too_many_characters():
    with Extractor(Limits(characters=100)) as extractor:
        assert len(extractor.extract(b"x" * 100, "a.txt", ocr=False).text) == 100
        assert reason(extractor, b"x" * 101, "a.txt") == ("too_large", "The file has more than 100 characters of text.")


def test_a_file_that_unpacks_to_too_much():
    with Extractor(Limits(unpacked_bytes=MIB)) as extractor:
        for data, filename in ((builders.word(" " * 2 * MIB), "a.docx"), (builders.hwp(bytes(2 * MIB)), "a.hwp")):
            assert reason(extractor, data, filename) == ("too_large", "The file unpacks to more than 1 MiB.")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
def test_a_file_that_needs_too_much_memory_costs_only_itself():
    with Extractor(Limits(memory_bytes=150 * MIB)) as extractor:
        kind, message = reason(extractor, builders.word("<w:p/>" * 3_000_000), "a.docx")
        assert (kind, "memory" in message) == ("too_large", True)
        assert works(extractor)


def test_a_child_that_hangs_is_replaced():
    with Extractor(Limits(ocr_seconds=0.2)) as extractor:
        child = start(extractor)
        child.suspend()
        with pytest.raises(ExtractionError, match=r"longer than the limit of 0\.2 seconds"):
            extractor.extract(bytes(5 * MIB), "a.txt", ocr=True)
        assert not child.is_running()
        assert works(extractor)


def test_a_crash_costs_only_its_file():
    with Extractor() as extractor:
        child = start(extractor)
        child.suspend()  # So that it cannot answer before it is killed.
        threading.Timer(0.5, child.kill).start()
        kind, message = reason(extractor, b"text", "a.txt")
        assert (kind, "crashed" in message) == ("extraction_failed", True)
        assert works(extractor)


def test_the_child_outlives_the_thread_that_started_it_and_ends_on_close():
    with Extractor() as extractor:
        with ThreadPoolExecutor(1) as pool:
            child = pool.submit(start, extractor).result()
        with ThreadPoolExecutor(4) as pool:
            texts = pool.map(lambda n: extractor.extract(b"%d" % n, "a.txt", ocr=False).text, range(20))
            assert list(texts) == [str(n) for n in range(20)]
        assert child.is_running()
    assert not child.is_running()


def test_an_idle_child_is_ended():
    with Extractor(idle_seconds=1) as extractor:
        start(extractor).wait(timeout=20)
        assert works(extractor)


def test_the_child_gets_no_secrets(monkeypatch):
    monkeypatch.setenv("AIW_OWNER_TOKEN", "secret")
    with Extractor() as extractor:
        assert "AIW_OWNER_TOKEN" not in start(extractor).environ()


def test_it_works_in_a_prefork_worker_and_leaves_the_parents_child_alone():
    with Extractor() as extractor:
        child = start(extractor)
        worker = billiard.get_context("fork").Process(target=lambda: os._exit(not works(extractor)), daemon=True)
        worker.start()
        worker.join(60)
        assert worker.exitcode == 0
        assert works(extractor)
        assert child.is_running()


def test_the_parent_loads_no_reader_and_its_death_ends_the_child():
    script = (
        "import sys; from workspace_search.extraction import Extractor\n"
        "extractor = Extractor(); extractor.extract(b'text', 'a.txt', ocr=False)\n"
        "print(sorted({'unstructured', 'lxml', 'pypdfium2', 'PIL'} & set(sys.modules)), flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"[]\n"
        (child,) = psutil.Process(parent.pid).children()
        parent.send_signal(signal.SIGKILL)
    for _ in range(200):
        # Where nothing reaps orphans, as in a container, an ended child stays a zombie.
        if not psutil.wait_procs([child], timeout=0.1)[1] or _is_zombie(child):
            return
    pytest.fail("the child outlived its parent")


def _is_zombie(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


WITNESS = """
import sys

def witness(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.get", "urllib.", "http.", "subprocess.")):
        with open({log!r}, "a") as log:
            print(event, file=log)
        raise RuntimeError(event)

sys.addaudithook(witness)
open({log!r}, "a").close()
"""


def test_extraction_opens_no_connection_and_runs_no_program(monkeypatch, tmp_path):
    """The witness is installed in the child before any of its code, and notes every attempt, caught or not."""
    log = tmp_path / "attempts"
    (tmp_path / "sitecustomize.py").write_text(WITNESS.format(log=str(log)))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    prose = "The supplier delivers the goods on Friday. The buyer pays within thirty days."
    page = f'<link rel="stylesheet" href="http://127.0.0.1:9/a.css"><img src="http://127.0.0.1:9/a.png"><p>{prose}</p>'
    files = {
        **dict.fromkeys(("a.txt", "a.md", "a.csv", "a.json"), prose.encode()),
        **{name: builders.sample(name) for name in ("contract.doc", "quotation.xls", "proposal.ppt")},
        "a.html": page.encode(),
        "a.eml": f"Content-Type: text/html\n\n{page}".encode(),
        "a.epub": builders.epub(page),
        "a.rtf": b"{\\rtf1 text}",
        "a.pdf": documents.pdf(prose),
        "a.docx": documents.docx(prose),
        "a.xlsx": documents.xlsx([[prose]]),
        "a.pptx": documents.pptx(prose),
        "a.odt": builders.opendocument("text", f"<text:p>{prose}</text:p>"),
        "a.hwp": builders.hwp(builders.hwp_paragraph(prose)),
        "a.hwpx": builders.hwpx(f"<p><t>{prose}</t></p>"),
    }
    with Extractor() as extractor:
        for filename, data in files.items():
            assert extractor.extract(data, filename, ocr=False).text
    assert log.read_text() == ""
