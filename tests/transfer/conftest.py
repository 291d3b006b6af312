import json

import pytest


@pytest.fixture
def run(hub):
    """A command's JSON reply."""

    def run(*arguments, on=hub, **options):
        done = on.cli(*arguments, "--json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run
