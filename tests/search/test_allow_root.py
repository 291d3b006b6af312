import json

import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from ai_workspace.api.errors import HubError
from ai_workspace.cli.app import app
from workspace_search.roots.config import RootConfig
from workspace_search.settings import SearchSettings

OWNERS = """\
# Mine
services:
  search: &mine
    group_add: ["101"] # the share's group
    environment:
      - AIW_EXCLUDE=private/
    volumes:
      - /etc/localtime:/etc/localtime:ro
  indexer: *mine
  gateway:
    ports: ["22:22"]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIW_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("AIW_DOCUMENTS", "/srv/documents")


@pytest.fixture
def override(tmp_path):
    (tmp_path / "compose.yaml").write_text("services: {}")
    return tmp_path / "compose.override.yaml"


def allow(*arguments):
    return CliRunner().invoke(app, ["allow-root", *arguments], catch_exceptions=False).stdout


def services(override):
    return YAML(typ="safe").load(override)["services"]


def test_without_docker_the_service_reads_what_the_command_wrote(tmp_path):
    allow("/mnt/nas/고객 자료")
    allow("/mnt/nas/고객 자료/")
    roots = RootConfig(SearchSettings(roots_file=tmp_path / "home/roots.json")).current()
    assert {label: root.host_path for label, root in roots.items()} == {
        "documents": "/srv/documents",
        "고객-자료": "/mnt/nas/고객 자료",
    }
    allow("--remove", "/mnt/nas/고객 자료")
    assert "고객" not in allow()


def test_for_compose_both_services_get_the_mounts_and_the_setting(override):
    allow("/mnt/it's $5", "--label", "nas")
    allow("/media/usb/papers", "--removable", "--mount-point", "/media/usb")
    search, indexer = services(override).values()
    assert search == indexer
    assert search["volumes"] == ["/mnt/it's $$5:/roots/nas:ro", "/media:/roots/papers:ro,rslave"]
    roots = RootConfig(SearchSettings(roots=search["environment"]["AIW_ROOTS"].replace("$$", "$"))).current()
    assert (str(roots["papers"].path), roots["nas"].host_path) == ("/roots/papers/usb/papers", "/mnt/it's $5")


def test_what_the_owner_has_in_the_override_is_kept(override):
    override.write_text(OWNERS)
    override.chmod(0o600)
    assert "/mnt/nas:/roots/nas:ro" in allow("/mnt/nas", "--print") and override.read_text() == OWNERS
    allow("/mnt/nas")
    allow("/mnt/other")
    allow("--remove", "nas")
    lines = override.read_text().splitlines()
    assert [line for line in lines if "/mnt/other" not in line] == OWNERS.splitlines()
    assert services(override)["indexer"]["volumes"][1:] == ["/mnt/other:/roots/other:ro"]
    [setting] = services(override)["indexer"]["environment"][1:]
    assert [root["label"] for root in json.loads(setting.partition("=")[2])] == ["other"]
    assert override.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "arguments",
    [
        ["/"],
        ["/mnt/nas/inside"],
        ["/srv"],
        ["/other/nas"],
        ["/other/documents"],
        ["/mnt/a:b"],
        ["/mnt/x", "--label", "a/b"],
        ["/usb", "--removable"],
        ["--remove", "documents"],
    ],
)
def test_a_refusal_changes_nothing(override, arguments):
    allow("/mnt/nas")
    before = override.read_text()
    with pytest.raises(HubError):
        allow(*arguments)
    assert override.read_text() == before


@pytest.mark.parametrize("text", ["services: [", "- a list", "services: {search: {volumes: text}}"])
def test_a_broken_override_is_left_alone(override, text):
    override.write_text(text)
    with pytest.raises(HubError, match="nothing was changed"):
        allow("/mnt/nas")
    assert override.read_text() == text
