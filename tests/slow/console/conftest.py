"""Chromium, signed in to a real `houdi up`. With SCREENSHOTS=FOLDER, every page that is inspected is kept there."""

import json
import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=150_000)  # It only keeps a failure from hanging. A check-up of a busy machine is slow.


class Tab:
    def __init__(self, page, houdi):
        self.page, self.houdi, self.errors = page, houdi, []
        self.main = page.locator("main")
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("dialog", lambda dialog: (self.errors.append(f"a script ran: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith(houdi.url) or self.errors.append(asked.url))

    def sign_in(self):
        self.page.goto(json.loads(self.houdi.run("console", "--json").stdout)["url"])
        self.inspect("enter")
        self.press("Entrar")

    def go(self, section):
        """Through the menu, which on a phone is behind a button."""
        if (more := self.page.get_by_role("button", name="Más")).is_visible():
            more.click()
        self.page.get_by_role("navigation", name="Secciones").get_by_role("link", name=section).click()

    def follow(self, link):
        self.main.get_by_role("link", name=link).first.click()

    def unfold(self, text):
        self.main.locator("summary:visible", has_text=text).first.click()

    def press(self, button, **fields):
        """Fields are named by their labels."""
        for label, value in fields.items():
            self.main.get_by_label(label).locator("visible=true").first.fill(value)
        self.main.get_by_role("button", name=button, exact=True).first.click()

    def shows(self, text):
        expect(self.main).to_contain_text(text)

    def inspect(self, name, schemes=("light",)):
        self.page.wait_for_load_state()
        for scheme in schemes:
            self.page.emulate_media(color_scheme=scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                self.page.evaluate("document.querySelector('.talk') || scrollTo(0, 0)")
                shot = Path(folder, f"{self.page.viewport_size['width']}-{name}-{scheme}.png")
                self.page.screenshot(path=shot, full_page=not name.startswith(("menu", "chat")), caret="initial")
            found = Axe().run(self.page).response["violations"]
            self.errors += [
                (name, scheme, each["id"], each["nodes"][0]["html"][:200])
                for each in found
                if each["impact"] in ("serious", "critical")
            ]
        self.page.emulate_media(color_scheme="light")
        if self.page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"):
            self.errors.append(f"{name} scrolls sideways")


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def open_tab(chromium, houdi):
    tabs = []

    def opened(width=1280, **options):
        context = chromium.new_context(viewport={"width": width, "height": 844}, has_touch=width < 500, **options)
        tabs.append(Tab(context.new_page(), houdi))
        return tabs[-1]

    houdi.variables |= {"HOUDI_TIMEZONE": "America/Santiago", "HOUDI_RUNNER_OFFLINE_SECONDS": "3000"}
    yield opened
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []
