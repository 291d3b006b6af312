"""What can be checked of the shipped files without starting them."""

import json
import re

import pytest

from tests.compose.images import install_from_conda_forge, official_images
from tests.support.commands import CHECKOUT, clean_environment, copy_checkout, run

pytestmark = pytest.mark.compose


def test_current_compose_reads_the_file_with_no_settings(tmp_path):
    install_from_conda_forge("docker-compose >=5", tmp_path / "tools")
    clone = copy_checkout(tmp_path / "clone")
    config = run(tmp_path / "tools/bin/docker-compose", "config", "--format=json", cwd=clone, env=clean_environment())
    services = json.loads(config)["services"]
    bases = {each.get("image") or each["build"]["args"]["PYTHON_IMAGE"] for each in services.values()}
    assert bases == set(official_images().values())
    assert [(port["host_ip"], port["published"]) for port in services["gateway"]["ports"]] == [("127.0.0.1", "8765")]


def test_the_example_settings_are_those_of_the_compose_file():
    shown = dict(re.findall(r"^#(\w+)=(.*)$", (CHECKOUT / ".env.example").read_text(), re.MULTILINE))
    used = re.findall(r"\$\{(\w+):-(.*?)\}", (CHECKOUT / "compose.yaml").read_text())
    assert set(shown) == {name for name, _ in used} | {"COMPOSE_PROFILES"}
    assert [name for name, default in used if default not in ("", "/dev/null", shown[name])] == []


def test_the_dockerfile_defaults_to_the_same_python():
    assert f"ARG PYTHON_IMAGE={official_images()['AIW_PYTHON_IMAGE']}\n" in (CHECKOUT / "Dockerfile").read_text()
