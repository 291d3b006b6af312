"""uvicorn's HTTP/1.1, with a limit that it lacks: it would keep an address and headers of any length in memory."""

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from ai_workspace.api.base import compact_json
from ai_workspace.api.errors import HubError, InvalidRequest, TooLarge

# Below the 64 KiB at which the parser gives up on an address without saying why.
MAX_HEAD_BYTES = 60 * 1024
_LARGE_BODY_BYTES = 1024 * 1024


class BoundedHttp(HttpToolsProtocol):
    # What has arrived since the last piece of a body, so that trailers count too.
    _head_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self._refuse_head()

    def on_headers_complete(self) -> None:
        if len(self.url) + sum(len(name) + len(value) for name, value in self.headers) > MAX_HEAD_BYTES:
            self._refuse_head()
            # This is how a callback stops the parser.
            raise ValueError
        self._head_bytes = 0
        super().on_headers_complete()
        # A refusal can go out while a large body is still arriving. Closing then would reset the connection, and the
        # client would never read the answer. So the rest is dropped as it comes, and the client hangs up.
        if int(dict(self.headers).get(b"content-length", 0)) > _LARGE_BODY_BYTES:
            self.cycle.keep_alive = True

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        self._refuse(400, InvalidRequest("This is not a valid HTTP/1.1 request. The server speaks plain HTTP."))

    def _refuse_head(self) -> None:
        self._refuse(431, TooLarge(f"The address and headers are limited to {MAX_HEAD_BYTES // 1024} KiB together."))

    def _refuse(self, status: int, error: HubError) -> None:
        if self.transport.is_closing():
            return
        body = compact_json(error.body()).encode()
        headers = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n" % len(body)
        self.transport.write(STATUS_LINE[status] + headers + body)
        self.transport.close()
