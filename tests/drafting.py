"""Drafts that were made in the console, and forms filled in as a browser would."""

import html
import io
import re
import zipfile
from html.parser import HTMLParser

from openpyxl import Workbook
from PIL import Image

from studies.editing import uploads
from studies.models import Draft
from tests.post import run_pending_jobs

TABLE = "case,image,truth,advice\na,a.png,yes,yes\nb,b.png,no,yes\n"


def picture(name):
    """A small PNG whose pixels differ for each name."""
    pixels = (name.encode() * 256)[:256]
    file = io.BytesIO()
    Image.frombytes("L", (16, 16), pixels).save(file, "PNG")
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(**sheets):
    """Each sheet is given as lines of cells with commas between them."""
    book = Workbook()
    book.remove(book.active)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def drop(study, files, prepare=False):
    """Upload these files, given as text or bytes by their paths. Run the import, and return its job."""
    sent = []
    for name, content in files.items():
        if isinstance(content, str):
            content = content.encode()
        sent.append((name, io.BytesIO(content)))
    uploads.receive_files(study, "batch", sent)
    job = uploads.finish_upload(study, "batch")
    run_pending_jobs("import")
    if prepare:
        run_pending_jobs("prepare")
    job.refresh_from_db()
    return job


def draft_of(study):
    return Draft.objects.get(study=study)


class _DraftFormParser(HTMLParser):
    """Collects the values of the form that is marked `data-draft`."""

    def __init__(self):
        super().__init__()
        self.values = {}
        self.in_draft_form = False
        self.open_select = None
        self.open_textarea = None

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        name = attributes.get("name")
        if tag == "form":
            self.in_draft_form = "data-draft" in attributes
        if not self.in_draft_form:
            return
        if tag == "input":
            needs_a_tick = attributes.get("type") in ("checkbox", "radio")
            if "checked" in attributes or not needs_a_tick:
                self.values.setdefault(name, []).append(attributes.get("value", "on"))
        elif tag == "textarea":
            self.open_textarea = name
            self.values[name] = [""]
        elif tag == "select":
            self.open_select = name
            self.values[name] = []
        elif tag == "option" and self.open_select:
            is_first = not self.values[self.open_select]
            if is_first or "selected" in attributes:
                self.values[self.open_select] = [attributes.get("value")]

    def handle_data(self, text):
        if self.open_textarea:
            # A browser drops the line break after the tag, and sends the others as CRLF.
            self.values[self.open_textarea] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag == "select":
            self.open_select = None
        elif tag == "textarea":
            self.open_textarea = None


def form_in(response):
    """What a browser would send for the page's draft form, untouched."""
    assert response.status_code == 200
    parser = _DraftFormParser()
    parser.feed(response.text)
    return parser.values


def words_of(response):
    """The page's text, without tags and with single spaces."""
    assert response.status_code == 200
    text = html.unescape(re.sub("<[^>]+>", " ", response.text))
    return " ".join(text.split())


def save(client, url, changes=None):
    """Open the page, change these fields of its draft form, and send it."""
    values = form_in(client.get(url))
    values.update(changes or {})
    return client.post(url, values)
