"""The manual's links, test names and settings are real."""

import re

import pytest

from tests.support.commands import CHECKOUT

PAGES = [*CHECKOUT.glob("README*.md"), CHECKOUT / "CONTRIBUTING.md", *(CHECKOUT / "docs").rglob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_each_guarantee_names_a_test_that_exists():
    named = re.findall(r"`(\S+\.py)::(\w+)`", (CHECKOUT / "docs/guarantees.md").read_text())
    assert (
        named and [test for file, test in named if f"def {test}(" not in (CHECKOUT / "tests" / file).read_text()] == []
    )


def test_every_setting_is_on_the_configuration_page():
    settings = re.findall(r"^#(\w+)=", (CHECKOUT / ".env.example").read_text(), re.MULTILINE)
    assert [name for name in settings if f"`{name}`" not in (CHECKOUT / "docs/configuration.md").read_text()] == []


def test_both_readmes_give_the_same_commands():
    def commands(name):
        blocks = re.findall(r"```\w+\n(.*?)```", (CHECKOUT / name).read_text(), re.DOTALL)
        return re.sub(r"#.*", "", "".join(blocks)).split()

    assert commands("README.md") == commands("README.ko.md") != []
