import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.support import LAN_NAME, lan_url, sign_in

expect.set_options(timeout=20_000)


# Not for the whole session: Playwright keeps an event loop running, and async tests could not start theirs.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install chromium to test the dashboard in a browser.")
    with sync_playwright() as playwright:
        options = [f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def open_page(browser):
    """Opens pages, and fails the test on any error in their consoles. A refused form's own status is not one."""
    contexts, errors = [], []

    def note(message):
        # Chromium drops its requests when Docker adds a network on the same machine.
        if "ERR_NETWORK_CHANGED" in message.text:
            return
        if message.type == "error" and not any(f"status of {status} " in message.text for status in (409, 422)):
            errors.append(f"{message.location.get('url')}: {message.text}")

    def open_page(url, **options):
        contexts.append(browser.new_context(base_url=url, **{"locale": "en-US"} | options))
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", errors.append)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(open_page, hub):
    return sign_in(open_page(lan_url(hub)), hub)
