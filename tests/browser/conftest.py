"""Chromium for the browser tests. Any page fails its test on a script error or a request to another host."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from harness.browser import LAPTOP, chromium

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def browser():
    """It ends with this package, because other tests call `asyncio.run`."""
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_context(browser):
    """Makes separate browser profiles; takes Playwright's options, such as `viewport` or `color_scheme`."""
    contexts = []
    faults = []

    def note_message(message):
        # Chromium also logs each refused or dropped request, and tests provoke those on purpose.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(f"console: {message.text}")

    def note_request(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname not in ("127.0.0.1", "localhost"):
            faults.append(f"another host: {request.url}")

    def note_response(response):
        if response.status >= 400 and urlsplit(response.url).path.startswith("/static/"):
            faults.append(f"missing file: {response.url}")

    def make(**options):
        context = browser.new_context(**{"viewport": LAPTOP, "reduced_motion": "reduce", **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_message)
        context.on("weberror", lambda error: faults.append(f"script: {error.error.stack}"))
        context.on("request", note_request)
        context.on("response", note_response)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_context):
    return new_context().new_page()


@pytest.fixture(scope="session")
def axe():
    """`axe(page)` fails on what axe-core finds against WCAG 2.2 AA or its best practices, or `rules`."""
    source = AXE.read_text()

    def check(page, rules=STANDARDS):
        if not page.evaluate("'axe' in window"):
            page.evaluate(source)
        results = page.evaluate("runOnly => axe.run({runOnly, resultTypes: ['violations']})", rules)
        summary = {}
        for rule in results["violations"]:
            summary[rule["id"]] = [(node["html"], node["failureSummary"]) for node in rule["nodes"]]
        assert not results["violations"], json.dumps(summary, indent=2)

    return check
