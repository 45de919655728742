"""The documentation's examples run, and its generated pages and links are current."""

import re
import runpy

import pytest

from houdi.actions import catalog
from houdi_common.bundled import bundled

PAGES = [bundled("README.md"), bundled("SECURITY.md"), *sorted(bundled("docs").glob("*.md"))]
# What differs from one run or machine to the next: sizes, shares and ids.
VARYING = re.compile(r"…|\d+,\d [GT]B|\d+ % en uso|`\d[0-9A-Z]{4}`")


@pytest.mark.parametrize("page", ["README.md", "docs/guia.md"])
def test_the_conversations(world, page):
    transcript = "".join(re.findall(r"(?s)```text\n(.*?)```", bundled(page).read_text()))
    exchanges = [exchange.splitlines() for exchange in transcript.split("› ")[1:]]
    assert len(exchanges) >= 5
    for said, *expected in exchanges:
        heard = world.send(said).text
        assert expected
        for line in expected:
            assert re.search("(?m)^" + ".*".join(map(re.escape, VARYING.split(line))) + "$", heard), (said, heard)


def test_the_example_action(world, monkeypatch):
    (source,) = re.findall(r"(?s)```python\n(.*?)```", bundled("docs/architecture.md").read_text())
    monkeypatch.setattr(catalog, "declare", lambda action: monkeypatch.setitem(catalog.load(), action.name, action))
    exec(source, {"__name__": __name__})
    (world.workspace / "notas.txt").write_text("a\nb\n")
    assert world.send("/lines notas.txt").text == "notas.txt tiene 2 líneas."


def test_the_references_are_current():
    for page, text in runpy.run_path(str(bundled("scripts/references.py")))["pages"]().items():
        assert page.read_text() == text, "run scripts/references.py"


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
