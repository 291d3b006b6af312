import html
import re
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import psycopg
from axe_playwright_python.sync_playwright import Axe
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ai_workspace.common.server.database import role_name

LAN_NAME = "nas.test"


def lan_url(hub):
    """Plain HTTP by a LAN name, which a browser trusts less than 127.0.0.1."""
    return hub.stack.url.replace("127.0.0.1", LAN_NAME)


def sign_in(page, hub):
    """Gives the browser a session, and spares it two pages. The test of deep links uses the form."""
    [(name, value)] = signed_in(hub).cookies.items()
    page.context.add_cookies([{"name": name, "value": value, "domain": LAN_NAME, "path": "/"}])
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def visitor(hub, address="127.0.0.1"):
    """A browser that runs no script, and has not signed in."""
    transport = httpx2.HTTPTransport(local_address=address)
    headers = {"Accept": "text/html"}
    return httpx2.Client(base_url=hub.stack.url, headers=headers, transport=transport, timeout=60, trust_env=False)


def signed_in(hub):
    client = visitor(hub)
    assert client.post("/sign-in", data={"token": hub.token}).status_code == 303
    return client


def csrf_of(client):
    return re.search(r'name="csrf" value="(\w+)"', client.get("/new-topic").text)[1]


def words_of(hub, path, **query):
    """A page's main part without its markup, fetched with the owner's bearer token."""
    reply = hub.http.get(path, params=query or None, headers={"Accept": "text/html"})
    assert reply.status_code == 200, f"{path}: {reply.status_code}"
    main = reply.text.partition("<main")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def post(hub, path, **form):
    """Sends a form with the owner's bearer token, and gives the query of the page that it leads to."""
    reply = hub.http.post(path, data=form)
    assert reply.status_code == 303, reply.text
    return dict(httpx2.URL(reply.headers["Location"]).params)


def serious_violations(page):
    """What axe finds in the page as it stands."""
    found = Axe().run(page).response["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return [f"{page.url}: {each['id']}: {node['html']}" for each in serious for node in each["nodes"]]


def gateway_database(hub):
    url, password = hub.stack.layout.url("postgres"), (hub.stack.home.secrets / "gateway/database_password").read_text()
    return psycopg.connect(url, user=role_name(url, "gateway"), password=password.strip(), autocommit=True)


@contextmanager
def https_proxy(upstream, folder):
    """As nginx is out of the box: it rewrites Host, and adds no forwarding header."""

    class Forward(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = [(name, value) for name, value in self.headers.items() if name != "Host"]
            reply = client.request(self.command, self.path, headers=headers, content=body)
            client.cookies.clear()
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.multi_items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        do_POST = do_GET

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(_self_signed(folder / "proxy.pem"))
    with (
        httpx2.Client(base_url=upstream, trust_env=False, timeout=60) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server,
    ):
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://{LAN_NAME}:{server.server_port}"
        finally:
            server.shutdown()


def _self_signed(path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string(f"CN={LAN_NAME}"),
        datetime.now(UTC),
    )
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + draft.sign(key, hashes.SHA256()).public_bytes(pem))
    return path
