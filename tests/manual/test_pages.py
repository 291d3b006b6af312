"""The manual's links, test names and settings are real."""

import re

import pytest

from tests.manual import settings
from tests.manual.pages import DOCS
from tests.support.commands import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("*.md"), *DOCS.rglob("*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_each_guarantee_names_a_test_that_exists():
    named = re.findall(r"`(\S+\.py)::(\w+)`", (DOCS / "guarantees.md").read_text())
    assert (
        named and [test for file, test in named if f"def {test}(" not in (CHECKOUT / "tests" / file).read_text()] == []
    )


@pytest.mark.parametrize("name", settings.GENERATED)
def test_the_settings_are_shown_as_the_code_has_them(name):
    assert (CHECKOUT / name).read_text() == settings.GENERATED[name](), "Run `python -m tests.manual.settings`."


def test_the_configuration_page_has_every_setting_and_no_other():
    listed = {each.name for _, group in settings.subjects() for each in group} | set(settings.CATALOGUE["wiring"])
    assert listed == settings.names_in_the_code(), "Correct tests/manual/settings.toml."


def test_no_page_names_a_setting_that_does_not_exist():
    named = {name for page in PAGES for name in re.findall(r"\bAIW_[A-Z_]+", page.read_text())}
    assert named - settings.names_in_the_code() <= {"AIW_TEST_IMAGES"}


def test_both_readmes_give_the_same_commands():
    def commands(name):
        blocks = re.findall(r"```\w+\n(.*?)```", (CHECKOUT / name).read_text(), re.DOTALL)
        return re.sub(r"#.*", "", "".join(blocks)).split()

    assert commands("README.md") == commands("README.ko.md") != []
