"""Mocks of what is outside, on loopback: GitHub's API, a Git host that wants a token, and a webhook."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

TOKEN = "token-of-the-mock-4f7c"
PRIVATE = (200, {}, {"private": True, "visibility": "private"})


class Outside(ThreadingHTTPServer):
    def __init__(self, repositories):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = repositories
        self.api_reply, self.api_calls = PRIVATE, []
        self.webhook_status, self.notices = 200, []
        self.before_push = lambda: None

    @property
    def settings(self):
        return {"github_url": self.url, "github_api_url": f"{self.url}/api"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        outside, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.startswith("/api/"):
            outside.api_calls.append((self.path, self.headers.get("Authorization")))
            status, headers, reply = PRIVATE if self.path.startswith("/api/repositories/") else outside.api_reply
            self._answer(status, headers, json.dumps(reply).encode() if reply else b"<html>Sign in</html>")
        elif self.path == "/webhook":
            if outside.webhook_status == 200:
                outside.notices.append(json.loads(body))
            self._answer(outside.webhook_status)
        elif (
            self.headers.get("Authorization")
            != "Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        ):
            self._answer(401, {"WWW-Authenticate": 'Basic realm="git"'})
        else:
            if self.path.endswith("/git-receive-pack"):
                outside.before_push()
            self._serve_git(body)

    do_POST = do_GET

    def _serve_git(self, body):
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "hub",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._answer(int(headers.pop("Status", "200")[:3]), headers, content)

    def _answer(self, status, headers=None, content=b""):
        self.send_response(status)
        for name, value in ((headers or {}) | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def handle_one_request(self):
        try:
            super().handle_one_request()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        pass


@contextmanager
def running_outside(repositories):
    with Outside(repositories) as outside:
        Thread(target=outside.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield outside
        finally:
            outside.shutdown()
