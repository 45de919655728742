"""The documentation's examples run, and its generated pages and links are current."""

import re
import runpy

import click
import pytest

from houdi import app
from houdi.actions.catalog import Catalog
from houdi.base.errors import Refusal
from houdi_cli.group import houdi
from houdi_common.bundled import bundled
from houdi_common.limits import host as limits
from houdi_runner.changes import keeper
from tests.support.models import calls, runs
from tests.support.watching import Site, checks

READMES = ["README.md", "README.es.md"]
MANUAL = sorted(bundled("docs/manual").glob("*.md"))
PAGES = [*map(bundled, [*READMES, "SECURITY.md"]), *sorted(bundled("docs").glob("*.md")), *MANUAL]
# What differs from one run or machine to the next: what a page abridges, ids and times.
VARYING = re.compile(r"…|\b\d[0-9A-Z]{2,4}(?=`)|\d+ ms")


def transcript(page):
    return "".join(re.findall(r"(?ms)^```text\n(.*?)^```$", page.read_text()))


def pattern(line):
    return "^" + ".*".join(map(re.escape, VARYING.split(line))) + "$"


@pytest.mark.parametrize("page", list(filter(transcript, MANUAL)), ids=lambda page: page.name)
def test_the_conversations(world, page):
    before, *exchanges = transcript(page).split("› ")
    assert exchanges and not before
    for said, *expected in map(str.splitlines, exchanges):
        heard = world.send(said).text
        assert expected
        for line in expected:
            assert re.search(pattern(line), heard, re.MULTILINE), (said, heard)


def quoted(page):
    """Each piece of inline code, and each line of a shell example less its comment."""
    text = page.read_text()
    scripts = "".join(re.findall(r"(?ms)^ *```sh\n(.*?)^ *```$", text))
    inline = re.findall(r"`([^`]+)`", re.sub(r"(?ms)^ *```.*?```$", "", text))
    return [*inline, *(line.partition(" #")[0].strip() for line in scripts.splitlines())]


def unknown_to_houdi(line):
    """The subcommands and options of `houdi memory view | edit [--json]` that do not exist."""
    group, unknown = houdi, []
    for words in (re.findall(r"[^\s\[\]]+", part) for part in line.partition(" -- ")[0].split(" | ")):
        command = group
        while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            group, name = command, words.pop(0)
            if (command := group.get_command(click.Context(group), name)) is None:
                return [name]
        options = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
        unknown += [word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word) and word not in options]
    return unknown


def test_every_command_line_that_the_manual_shows_exists():
    assert unknown_to_houdi("runner status | logs [-f] [--folow]") == ["--folow"]
    assert unknown_to_houdi("memory status | serch") == ["serch"]
    shown = {
        found[1]
        for page in [*map(bundled, READMES), *MANUAL]
        for line in quoted(page)
        if (found := re.match(r"(?:\./)?houdi ([^$]+)", line))
    }
    assert len(shown) > 30
    assert {line: unknown for line in shown if (unknown := unknown_to_houdi(line))} == {}


def test_every_whole_slash_command_that_the_manual_shows_is_understood():
    catalog = app.catalog()
    names = "|".join({form.words[0] for _, form in catalog.syntaxes})
    lines = {line for page in MANUAL for line in quoted(page) if re.match(rf"/(?:{names}) ", line)}
    whole = [line for line in lines if not re.search(r"[<\[…|@]|\b[A-ZÁÉÍÓÚ]+\b", line)]
    assert len(whole) > 30
    assert [line for line in whole if not is_understood(catalog, line)] == []


def is_understood(catalog, line):
    """A command that is named without its arguments counts."""
    try:
        return catalog.parse_command(line)
    except Refusal:
        return any(line[1:].split() == list(form.words) for _, form in catalog.syntaxes)


class Shop(Site):
    """Answers 502, and logs why, for as long as its settings name a port other than its API's."""

    def __init__(self, folder):
        super().__init__()
        folder.mkdir()
        self.conf, self.log = folder / "tienda.conf", folder / "error.log"

    @property
    def status(self):
        port = self.conf.read_text().split(":")[-1].strip()
        if port == "8000":
            return 200
        self.log.write_text(f"connect() to 127.0.0.1:{port} failed: Connection refused\n")
        return 502

    @status.setter
    def status(self, _):
        """Only the settings decide it."""


def test_the_repair_that_the_readmes_open_with(world, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CHECK_HOLD_SECONDS", 0.02)
    monkeypatch.setattr(keeper, "has_systemd", lambda machine: False)
    lines = []

    def say(text):
        lines.extend([f"› {text}", *world.send(text).text.splitlines()])

    with Shop(folder := tmp_path / "tienda") as shop:
        shop.conf.write_text("api = 127.0.0.1:8000\n")
        world.send("/agent set sysadmin")
        world.send(f"/watch add http {shop.url}")
        shop.conf.rename(f"{shop.conf}.bak")
        shop.conf.write_text("api = 127.0.0.1:8800\n")
        lines.extend("\n".join(checks(world)).splitlines())
        world.model.will(
            runs(f"cd {folder}; tail -1 error.log; grep api tienda.conf*", explanation="Miro el log y los ajustes."),
            calls(
                "apply_change",
                explanation="La tienda busca su API en el puerto 8800, donde nadie escucha. Antes era el 8000.",
                files=[{"path": str(shop.conf), "old": "8800", "new": "8000"}],
                check=[f"curl -fsS {shop.url}"],
            ),
            "La tienda responde de nuevo.",
        )
        say("¿por qué se cayó? arréglalo")
        assert "8800 failed" in world.model.prompts[-1].last and shop.status == 502
        say("sí")
        lines.extend("\n".join(checks(world) + checks(world)).splitlines())
        assert shop.status == 200

    happened = "\n".join(lines).replace(str(tmp_path), "/srv").replace(str(shop.port), "8080")
    said = [line for line in happened.splitlines() if line not in ("", "```")]
    for name in READMES:
        shown = list(filter(None, transcript(bundled(name)).splitlines()))
        assert len(shown) == len(said), happened
        for line, real in zip(shown, said, strict=True):
            assert re.search(pattern(line), real), name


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


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_manuals_index_lists_every_page():
    index = bundled("docs/manual/README.md")
    assert [page.name for page in MANUAL if page != index and f"({page.name})" not in index.read_text()] == []
