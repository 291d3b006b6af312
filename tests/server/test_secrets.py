import shutil

import pytest

from ai_workspace.api.errors import SetupError
from ai_workspace.secrets import write_secrets


@pytest.fixture
def write(tmp_path):
    return lambda **presets: write_secrets(tmp_path / "secrets", postgres_data=tmp_path / "data", presets=presets)


def test_secrets_are_made_once_and_a_preset_lasts_only_while_it_is_given(write):
    first = write()
    assert len(set(first.values())) == len(first)
    assert write(owner_token="chosen") == first | {"owner_token": "chosen"}
    assert write() == first


def test_only_the_gateway_and_the_set_up_hold_the_owner_token(write, tmp_path):
    token = write()["owner_token"]
    holders = {path.parent.name for path in (tmp_path / "secrets").glob("*/*") if token in path.read_text()}
    assert holders == {"gateway", "setup"}


def test_the_password_of_an_existing_database_is_never_replaced(write, tmp_path):
    password = write()["postgres_password"]
    (tmp_path / "data").mkdir()
    (tmp_path / "data/PG_VERSION").write_text("18")
    shutil.rmtree(tmp_path / "secrets/setup")
    assert write()["postgres_password"] == password
    shutil.rmtree(tmp_path / "secrets")
    with pytest.raises(SetupError, match="password is gone"):
        write()
    assert not (tmp_path / "secrets").exists()
