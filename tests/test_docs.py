"""The documentation's examples run, and its generated pages and links are current."""

import re
import runpy

import pytest

from houdi import app
from houdi.actions.catalog import Catalog
from houdi_common.bundled import bundled
from tests.support.models import calls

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


def test_the_example_feature_is_added_from_outside_the_package(world):
    (source,) = re.findall(r"(?s)```python\n(.*?)```", bundled("docs/architecture.md").read_text())
    exec(source, example := {"__name__": __name__})
    catalog = Catalog([*app.catalog().features, example["FEATURE"]])
    world.catalog = lambda: catalog
    world.configure(HOUDI_TEA_MINUTES="4")

    assert world.send("prepárame un té verde").text == "Te aviso en 4 min."
    assert world.wait(241).text == "Tu té verde está listo."
    assert "/tea" in world.send("/help comandos") and "Cocina" in world.send("/domains")
    world.model.will(calls("more_tools", domain="kitchen"), calls("brew_tea", kind="negro"), "Listo.")
    assert "Te aviso en 4 min." in world.send("/ask quiero una infusión")
    world.configure(HOUDI_TEA_MINUTES="mucho", OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert "HOUDI_TEA_MINUTES" in world.send("/doctor").text.replace("\\", "")


def test_the_references_are_current():
    for page, text in runpy.run_path(str(bundled("scripts/references.py")))["pages"]().items():
        assert page.read_text() == text, "run scripts/references.py"


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
