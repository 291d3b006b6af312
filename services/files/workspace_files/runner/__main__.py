"""Answers on a Unix socket, in JSON lines.

It greets a caller with `{condition}`. To `{project, folders, command, seconds, confined}` it sends any number of
`{output}`, and then `{exit_code, stopped, withheld}` once no process of the command is left. Hanging up stops it.
"""

import argparse
import json
import os
import signal
import socketserver
import sys
from functools import partial
from pathlib import Path

from workspace_files.runner import processes
from workspace_files.runner.confinement import Confinement
from workspace_files.runner.execution import Order, can_confine, execute


class _Runner(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    block_on_close = False

    def service_actions(self) -> None:
        super().service_actions()
        # A command that killed the process which watched it is handed to this one.
        processes.kill_children(sparing=self.active_children or ())


class _Call(socketserver.StreamRequestHandler):
    def __init__(self, projects: Path, confinement: Confinement, condition: str, *call: object) -> None:
        self._projects, self._confinement, self._condition = projects, confinement, condition
        super().__init__(*call)  # type: ignore[arg-type]

    def handle(self) -> None:
        self._send({"condition": self._condition})
        if not (line := self.rfile.readline()):
            return
        order = Order(**json.loads(line))
        if self._condition == "unsupported" or (order.confined and self._condition == "unconfined"):
            self._send({"exit_code": None, "stopped": "unconfined"})
        else:
            execute(order, self._projects, self._confinement, self.connection, self._send)

    def _send(self, message: dict[str, object]) -> None:
        self.wfile.write(json.dumps(message).encode() + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="workspace_files.runner")
    parser.add_argument("socket", type=Path)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--hide", type=Path, action="append", default=[], help="Closed even inside a readable folder.")
    parser.add_argument("--own-image", action="store_true", help="All else here, variables too, is the toolchain's.")
    given = parser.parse_args()
    confinement = Confinement.prepare([given.projects, given.socket.parent, *given.hide], own_image=given.own_image)
    if confinement.is_switched_off:
        condition = "unconfined"
    else:
        condition = "confined" if can_confine(confinement) else "unsupported"
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    given.socket.unlink(missing_ok=True)
    umask = os.umask(0o077)
    with _Runner(str(given.socket), partial(_Call, given.projects.absolute(), confinement, condition)) as runner:
        os.umask(umask)
        try:
            runner.serve_forever()
        finally:
            processes.kill_children()


if __name__ == "__main__":
    main()
