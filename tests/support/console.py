"""A browser with no JavaScript, which reaches a `World` as API Gateway would."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode, urlsplit

import lxml.html

HOST = "127.0.0.1:3210"


@dataclass
class Page:
    """`"x" in page` looks in the text that a person reads."""

    status: int
    headers: dict
    body: bytes

    @cached_property
    def html(self):
        return lxml.html.fromstring(self.body.decode())

    @property
    def text(self):
        return " ".join(self.html.find(".//main").text_content().split())

    @property
    def refused(self):
        return bool(self.html.xpath("//main//*[@role='alert']"))

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"<{self.status}: {self.text if b'<main' in self.body else self.body[:200]}>"

    def links(self, prefix):
        return [href for href in self.html.xpath("//a/@href") if href.startswith(prefix)]


def link_in(text):
    return urlsplit(re.search(r"https?://[^\s>]+/console/enter/\w+", text)[0]).path


class Browser:
    def __init__(self, world):
        self.world, self.cookie, self.page = world, "", None

    def request(self, method, address, body=b"", **headers):
        """One request, while the brain works."""
        parts, given = urlsplit(address), {"host": HOST, **({"cookie": self.cookie} if self.cookie else {})}
        given |= {name.replace("_", "-"): value for name, value in headers.items()}
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self.world.http, method, parts.path, query=parts.query, headers=given, body=body)
            while method == "POST" and not wait([answer], 0.005).done:
                self.world.settle()
        page = Page(*answer.result())
        self.cookie = page.headers.get("set-cookie", self.cookie).partition(";")[0]
        return page

    def get(self, address):
        self.page = self.request("GET", address)
        return self.page

    def post(self, address, fields, **headers):
        headers = {"content_type": "application/x-www-form-urlencoded", "origin": f"http://{HOST}"} | headers
        page = self.request("POST", address, urlencode(fields).encode(), **headers)
        if page.status != 303:
            self.page = page
            return page
        self.world.settle()
        return self.get(page.headers["location"])

    def form(self, label, **typed):
        """The address and fields of the first form on the page that has that button."""
        buttons = self.page.html.xpath("//form//button[normalize-space()=$label or @aria-label=$label]", label=label)
        assert buttons, (label, self.page)
        form = next(buttons[0].iterancestors("form"))
        assert set(typed) <= {*form.inputs.keys(), "files"}
        pressed = {buttons[0].get("name"): buttons[0].get("value")} if buttons[0].get("name") else {}
        return form.action, {**dict(form.form_values()), **pressed, **typed}

    def press(self, label, **typed):
        return self.post(*self.form(label, **typed))

    def sign_in(self, user=None):
        self.get(link_in(self.world.send("/console", user=user, chat=900 + (user or 0)).text))
        assert self.press("Entrar").status == 200
        return self

    @property
    def token(self):
        return self.get("/console/sessions").html.xpath("//input[@name='token']/@value")[0]
