"""The viewer alone on a bare page, with prepared media behind a small server that can hold back or refuse any part."""

import base64
import io
import mimetypes
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from studies.media.pool import Child

STATIC = Path(__file__).parents[3] / "frontend/reading/static"
PAGE = b"""<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Viewer</title>
<link rel="icon" href="/static/reading/icon.svg">
<link rel="stylesheet" href="/static/reading/css/base.css">
<link rel="stylesheet" href="/static/reading/viewer/viewer.css">
<main><h1>Viewer</h1><input aria-label="Comment"><div id="host"></div></main></html>"""
START = """async () => {
  window.viewer = await import("/static/reading/viewer/index.js");
  Object.assign(host.style, {position: "fixed", inset: "120px 0 0"});
  window.events = [];
  const onEvent = (event) => events.push(event);
  window.stage = new viewer.Stage(host, {onEvent, keysEnabled: () => !window.noKeys});
  window.painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append(self.path)
        if self.path in site.held:
            site.held[self.path].wait()
        with suppress(ConnectionError):
            if self.path in site.refused:
                return self.send_error(503)
            root, _, rest = self.path[1:].partition("/")
            file = (STATIC if root == "static" else site.folder) / rest
            body = file.read_bytes() if rest else PAGE
            wanted = re.match(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
            self.send_response(206 if wanted else 200)
            if wanted:
                first, last = int(wanted[1]), int(wanted[2] or len(body) - 1)
                self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
                body = body[first : last + 1]
            self.send_header("Content-Type", mimetypes.guess_type(file)[0] or ("text/html" if not rest else "*/*"))
            self.send_header("Content-Length", len(body))
            self.send_header("Content-Security-Policy", "default-src 'self'")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)
        return None

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.child, self.keys = folder, Child(), count()
        self.requests, self.refused, self.held = [], set(), {}

    def view(self, source, label="", **details):
        target = self.folder / (address := f"token/{next(self.keys)}/view0/")
        target.mkdir(parents=True)
        outcome = self.child.prepare(target.name, source, target)
        assert not outcome.faults
        (target / "plays").write_text('{"play": 0, "ended": false, "seconds": 0}')
        return {"label": label, "url": f"/media/{address}", "manifest": outcome.manifest, **details}

    def part(self, view, name):
        return self.folder / view["url"].removeprefix("/media/") / name

    def hold(self, *paths):
        """Their responses wait until the returned event is set."""
        gate = threading.Event()
        self.held |= dict.fromkeys(paths, gate)
        return gate


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("media")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        for gate in site.held.values():
            gate.set()
        site.shutdown()
        site.child.stop()


class Viewer:
    def __init__(self, page, site):
        self.page = page
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        page.evaluate(START)

    def reload(self):
        self.page.reload()
        self.page.evaluate(START)

    def show(self, *views, **options):
        self.views = list(views)
        self.page.evaluate("([views, options]) => stage.show(views, options)", [self.views, options])

    def start(self, *views, **options):
        """Like `show`, but leaves the promise in `shown`."""
        start = "([views, options]) => { window.shown = stage.show(views, options).then(() => window.done = true) }"
        self.page.evaluate(start, [list(views), options])

    def done(self):
        return self.page.evaluate("async () => (await painted(), window.done)")

    def overlay(self, *explanations):
        self.show(*self.views, explanations=list(explanations))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def note(self, name, pane=0):
        return self.page.locator(f".viewer-{name}").nth(pane)

    def box(self, pane=0):
        return self.page.locator("canvas").nth(pane).bounding_box()

    def point(self, across=0, down=0, pane=0):
        """On the page, from the middle of a view."""
        box = self.box(pane)
        return box["x"] + box["width"] // 2 + across, box["y"] + box["height"] // 2 + down

    def drag(self, across, down, button="left"):
        self.page.mouse.move(*self.point())
        self.page.mouse.down(button=button)
        self.page.mouse.move(*self.point(across, down), steps=4)
        self.page.mouse.up(button=button)

    def canvas(self, pane=0):
        """RGBA, clear around the image."""
        read = "async n => (await painted(), document.querySelectorAll('canvas')[n].toDataURL().split(',')[1])"
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(self.page.evaluate(read, pane))))).astype(int)

    def image(self, pane=0):
        canvas = self.canvas(pane)
        top, left, bottom, right = bounds(canvas[..., 3] == 255)
        return canvas[top:bottom, left:right, :3]

    def events(self, *types):
        return [event for event in self.page.evaluate("events") if event["type"] in types]

    def flush(self, kind):
        self.page.evaluate("events.length = 0, stage.flush()")
        return self.events(kind)


def bounds(mask):
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return np.array([rows[0], columns[0], rows[-1] + 1, columns[-1] + 1])


@pytest.fixture
def new_viewer(new_context, site):
    return lambda **options: Viewer(
        new_context(**{"viewport": {"width": 900, "height": 640}, **options}).new_page(), site
    )


@pytest.fixture
def viewer(new_viewer):
    return new_viewer()
