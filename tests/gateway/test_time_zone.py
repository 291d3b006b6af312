from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from zoneinfo import ZoneInfo

import httpx2
import pytest

from tests.dashboard.support import visitor
from tests.support.hub import eventually, fresh
from tests.support.stacks import MEMORY_ONLY, running_hub
from workspace_gateway.zone import zone_in

ZONES = files("tzdata.zoneinfo")


def offset_in_memory(hub):
    topic = fresh()
    hub.tool("workspace_remember", topic=topic, status=["Begun"])
    return datetime.fromisoformat(hub.tool("workspace_recall", query=topic)["results"][0]["updated"]).strftime("%z")


def test_a_server_on_utc_learns_the_owners_zone_and_keeps_it(tmp_path):
    with running_hub(MEMORY_ONLY, TZ="", AIW_HOST_LOCALTIME=str(ZONES / "UTC")) as hub:
        assert offset_in_memory(hub) == "+0000"
        browser = visitor(hub)
        browser.cookies.set("aiw_zone", "Asia/Kolkata")
        browser.post("/sign-in", data={"token": "wrong"})
        assert hub.agent(scopes=["admin"]).request("PUT", "/time-zone", {"time_zone": "Asia/Tokyo"}).status_code == 403
        assert offset_in_memory(hub) == "+0000"
        browser.post("/sign-in", data={"token": hub.token})
        assert offset_in_memory(hub) == "+0530"
        laptop = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "TZ": "Asia/Seoul"}
        assert hub.cli("login", hub.stack.url, **laptop).returncode == 0
        hub.api("PUT", "/time-zone", {"time_zone": "Etc/UTC"})
        hub.stack.supervisor.call("stopProcess", "gateway")
        hub.stack.supervisor.call("startProcess", "gateway")
        eventually(lambda: answers(hub))
        assert offset_in_memory(hub) == "+0900" and hub.api("GET", "/health")["time"].endswith("+09:00")


def answers(hub):
    with suppress(httpx2.TransportError):
        return hub.http.get("/livez").is_success


def test_tz_wins_over_the_owners_zone(hub):
    hub.api("PUT", "/time-zone", {"time_zone": "America/Lima"})
    assert offset_in_memory(hub) == "+0900"


@pytest.mark.parametrize("name", ["Asia/Seoul", "Asia/Tokyo", "America/New_York", "Europe/London", "Asia/Kolkata"])
def test_the_hosts_zone_is_known_from_a_copy_of_its_file(tmp_path, name):
    (tmp_path / "localtime").write_bytes((ZONES / name).read_bytes())
    found = zone_in(tmp_path / "localtime")
    days = [datetime(year, month, 1, tzinfo=UTC) for year in (1988, 2026) for month in range(1, 13)]
    assert [day.astimezone(found).isoformat() for day in days] == [
        day.astimezone(ZoneInfo(name)).isoformat() for day in days
    ]


def test_a_host_with_no_zone_file_is_on_utc(tmp_path):
    assert zone_in(tmp_path) is None and zone_in(tmp_path / "missing") is None
