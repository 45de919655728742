"""Each page of the console in a crowded install, on SQLite and through the Lambda handler."""

import statistics
import time

from benchmarks.speed.setting import on_telegram
from tests.support import crowded
from tests.support.console import HOST, Browser

TIMES = 9
SIZE = {"hosts": 20, "watches": 200, "audited": 100_000, "reminders": 200, "notes": 2_000}
PAGES = [
    "",
    "/chat",
    "/hosts",
    "/hosts/tienda",
    "/hosts/tienda?days=30",
    "/watches",
    "/watches/W00001",
    "/incidents",
    "/incidents/I1N0",
    "/changes",
    "/reminders",
    "/routines",
    "/memory",
    "/memory?q=respaldos",
    "/audit",
    "/audit?q=nginx",
    "/audit?q=inexistente",
    "/audit?day=2026-09-01",
    "/spending",
    "/people",
    "/system",
    "/sessions",
]


def measure():
    with on_telegram() as (world, _):
        browser = Browser(world).sign_in()
        browser.get("/console/chat")
        for _ in range(40):
            browser.press("Enviar", text="/help")
        for number in range(3):
            world.send(f"/exec touch {number}.txt")
        crowded.fill(world.services, **SIZE)
        assets = browser.get("/console").html.xpath("//link/@href|//script/@src")
        yield "Style, script and icon, fetched once", f"{sum(len(browser.get(a).body) for a in assets) / 1000:.0f} KB"

        statements = set()
        change = browser.get("/console/changes").links("/console/changes/")[0].removeprefix("/console")
        for page in [*PAGES, change]:
            yield f"`/console{page}`", _figures(world, browser, f"/console{page}", statements)
        with world.backend.database.reading() as connection:
            plans = [row[3] for each in statements for row in connection.execute(f"EXPLAIN QUERY PLAN {each}")]
        assert plans
        yield "Statements that scan the table", f"{sum(plan.startswith('SCAN') for plan in plans)} of {len(statements)}"


def _figures(world, browser, address, statements):
    path, _, query = address.partition("?")

    def get():
        started, cpu = time.perf_counter(), time.process_time()
        status, _, body = world.http("GET", path, query=query, headers={"host": HOST, "cookie": browser.cookie})
        assert status == 200, address
        return time.perf_counter() - started, time.process_time() - cpu, len(body)

    with world.backend.database.reading() as connection:
        connection.set_trace_callback(lambda text: text.startswith("SELECT") and statements.add(text))
    get()
    connection.set_trace_callback(None)
    wall, cpu, size = map(statistics.median, zip(*(get() for _ in range(TIMES)), strict=True))
    return f"{wall * 1000:.0f} ms ({cpu * 1000:.0f} of CPU), {size / 1000:.0f} KB"
