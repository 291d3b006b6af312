"""The tutorial's commands run, and print what it shows."""

import re
import time

from tests.connect.machine import Machine
from tests.manual.pages import DOCS
from tests.support.commands import CHECKOUT
from tests.support.hub import fresh

# The shared stack and this checkout stand in for these. `make test-compose` and `make test-install` cover them.
SET_UP = "docker compose up -d\npipx install .\n"
ID = r"\b[0-9a-f]{16,}\b"
VARYING = re.compile(rf"{ID}|\d{{4}}-\d\d-\d\d( \d\d:\d\d)?|\d+ tools|\S*/(?=\S+\.md$)", re.MULTILINE)


def steps(text):
    """Each block of commands, with the output that is shown after it."""
    return re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", text, re.DOTALL | re.MULTILINE)


def lasting_lines(output):
    return [line.strip() for line in VARYING.sub("…", output).splitlines() if line.strip()]


def shows(printed, shown):
    """The tutorial may leave lines out."""
    remaining = iter(lasting_lines(printed))
    return all(line in remaining for line in lasting_lines(shown))


def follow(machine, script, shown):
    # A new note is found by meaning only once the embedder has reached it, so a recall may be repeated.
    deadline = time.monotonic() + (60 if "recall" in script else 0)
    while not shows(printed := machine.shell(script, machine.home), shown):
        assert time.monotonic() < deadline, f"{script}\n{printed}"
    return printed


def test_the_tutorial(hub, tmp_path):
    machine, customer, folder = Machine(tmp_path / "home"), fresh("Ex"), hub.new_folder()
    for example in (CHECKOUT / "examples/documents").iterdir():
        (folder / example.name).write_text(example.read_text().replace("ExampleCo", customer))
    hub.finish("index")

    text = (DOCS / "tutorial.md").read_text()
    for theirs, ours in {
        "docker compose exec -T gateway ai-workspace token": f"echo {hub.token}",
        "http://127.0.0.1:8765": hub.stack.url,
        "/home/you": str(machine.home),
        "proposal": fresh(),
        "ExampleCo": customer,
    }.items():
        text = text.replace(theirs, ours)
    (set_up, _), *rest = steps(text)
    assert set_up == SET_UP

    printed = ""
    for commands, shown in rest:
        # An id in a command is the one that the step before printed.
        script = re.sub(ID, "".join(re.findall(ID, printed)[:1]), commands)
        printed = follow(machine, script, shown)
