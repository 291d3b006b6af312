"""Privacy and credentials, against a mock of GitHub's documented replies."""

import os
import subprocess
import time

import pytest

from ai_workspace.api.errors import HubError, InvalidRequest
from tests.sync.outside import PRIVATE, TOKEN
from workspace_worker.sync.remote import read_remote

NOT_FOUND = (404, {}, {"message": "Not Found"})
PUBLIC = (200, {}, {"private": False, "visibility": "public"})


@pytest.fixture
def server(three_servers, tmp_path, outside, remote):
    server = three_servers[0].wiped(tmp_path / "a server", **outside.settings)
    server.bind(github="owner/memory", token=TOKEN)
    server.remember("atlas", status=["Going"])
    return server


def test_nothing_is_pushed_unless_github_says_private(server, outside, remote):
    refusals = {
        "not private": PUBLIC,
        "is not private": (200, {}, {"private": True, "visibility": "internal"}),
        "HTTP 404": NOT_FOUND,
        "HTTP 401": (401, {}, {"message": "Bad credentials"}),
        "HTTP 503": (503, {}, None),
        "did not say": (200, {}, None),
    }
    for cause, outside.api_reply in refusals.items():
        with pytest.raises(HubError, match=cause):
            server.sync()
        assert not remote.head
    assert server.status().state == "never_verified"

    outside.api_reply = (301, {"Location": f"{outside.url}/api/repositories/7"}, {"message": "Moved Permanently"})
    server.sync()
    assert remote.holds("Going")
    assert outside.api_calls[0] == ("/api/repos/owner/memory", f"Bearer {TOKEN}")

    outside.api_reply = PUBLIC
    with pytest.raises(HubError, match="not private"):
        server.sync()


@pytest.mark.parametrize(
    "limit",
    [
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3000}, {"message": "Exceeded"}),
        (429, {"retry-after": 600}, {"message": "Slow down"}),
        (403, {}, {"message": "You have exceeded a secondary rate limit."}),
    ],
)
def test_a_rate_limit_is_waited_out(server, outside, remote, limit):
    for outside.api_reply in (limit, PRIVATE):
        with pytest.raises(HubError, match="rate limit"):
            server.sync()
    assert (len(outside.api_calls), remote.head) == (1, "")


def test_the_token_is_in_no_command_line_and_goes_to_no_other_remote(server, outside, remote, monkeypatch):
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda command, **more: commands.append(command) or start(command, **more))
    server.sync()
    assert any("push" in command for command in commands)
    assert TOKEN not in f"{commands} {server.status()}"
    holders = [
        path for path in server.settings.sync_dir.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("token.json", 0o600)]

    server.bind(f"{outside.url}/owner/other.git")
    with pytest.raises(HubError, match="refused this server's credentials"):
        server.sync()
    assert not holders[0].exists()


def test_a_lost_race_is_tried_again_and_privacy_is_asked_again(server, outside, remote):
    def push_first():
        outside.before_push = lambda: None
        remote.commit({"inbox/race.md": "# atlas\n- Got there first"})

    outside.before_push = push_first
    server.sync()
    assert "Got there first" in remote.read("memory/atlas.md")
    assert len(outside.api_calls) == 2


def test_with_a_deploy_key_the_owner_must_say_that_a_hidden_repository_is_private(
    server, outside, remote, tmp_path, monkeypatch
):
    # In place of ssh: it notes its arguments and runs the remote's command here.
    stand_in = tmp_path / "bin" / "ssh"
    stand_in.parent.mkdir()
    stand_in.write_text(
        f'#!/bin/sh\ncd "{tmp_path}"\necho "$@" > ssh-arguments\nfor last; do :; done\nexec sh -c "$last"\n'
    )
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent}:{os.environ['PATH']}")
    server.bind(github="owner/memory")
    key = server.status().deploy_key
    assert key.startswith("ssh-ed25519 ")

    outside.api_reply = NOT_FOUND
    with pytest.raises(HubError, match="--confirm-private"):
        server.sync()
    server.bind(github="owner/memory", confirm_private=True)
    outside.api_reply = PUBLIC
    with pytest.raises(HubError, match="not private"):
        server.sync()
    assert not remote.head
    outside.api_reply = NOT_FOUND
    server.sync()
    assert remote.holds("Going")
    assert outside.api_calls[-1][1] is None
    assert f'IdentityFile="{server.settings.sync_dir}/ssh/key"' in (tmp_path / "ssh-arguments").read_text()
    server.bind(github="owner/memory")
    assert server.status().deploy_key == key


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/octo/memory",
        "https://WWW.GitHub.com./octo/memory.git/",
        "git@github.com:octo/memory.git",
        "ssh://git@ssh.github.com:443/octo/memory.git",
    ],
)
def test_github_is_known_in_any_form_of_address(address):
    assert read_remote(address, "https://github.com").github == "octo/memory"


@pytest.mark.parametrize(
    "address",
    [
        "https://user:hunter2@git.example/a.git",
        "https://hunter2@git.example/a.git",
        "https://git.example/a.git?token=hunter2",
        "user:hunter2@git.example:a.git",
        "http://git.example/a.git",
        "git://git.example/a.git",
        "ext::true",
        "--upload-pack=true",
        "ssh://-oProxyCommand=true/a",
        "https://[broken/a.git",
        "relative/folder",
        "/two\nlines",
    ],
)
def test_an_unsafe_address_is_refused_and_not_repeated(address):
    with pytest.raises(InvalidRequest) as refusal:
        read_remote(address, "https://github.com")
    assert refusal.value.field == "remote"
    assert "hunter2" not in refusal.value.message
