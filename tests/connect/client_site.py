"""A stand-in for the site on which an OAuth client publishes its metadata."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, content = self.server.pages.get(self.path, (404, b""))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def running_site():
    """`pages` has the status and the content for each path, and `asked` the paths that were fetched."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as site:
        site.url, site.pages, site.asked = f"http://127.0.0.1:{site.server_port}", {}, []
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()
