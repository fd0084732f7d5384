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
    Image.frombytes("L", (16, 16), (name.encode() * 256)[:256]).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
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
    book.save(file := io.BytesIO())
    return file.getvalue()


def drop(study, files, prepare=False):
    """Upload these, let the worker at them, and return the job."""
    sent = [(name, io.BytesIO(text.encode() if isinstance(text, str) else text)) for name, text in files.items()]
    uploads.receive_files(study, "batch", sent)
    job = uploads.finish_upload(study, "batch")
    run_pending_jobs("import")
    if prepare:
        run_pending_jobs("prepare")
    job.refresh_from_db()
    return job


def draft_of(study):
    return Draft.objects.get(study=study)


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.inside, self.open = {}, False, None

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        name = given.get("name")
        if tag == "form":
            self.inside = "data-draft" in given
        elif not self.inside:
            return
        elif tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
            self.values.setdefault(name, []).append(given.get("value", "on"))
        elif tag in ("select", "textarea"):
            self.open, self.values[name] = (tag, name), [""] if tag == "textarea" else []
        elif tag == "option" and self.open and ("selected" in given or not self.values[self.open[1]]):
            self.values[self.open[1]] = [given.get("value")]

    def handle_data(self, text):
        if self.open and self.open[0] == "textarea":
            self.values[self.open[1]] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


def form_in(response):
    """What a browser would send for the page's draft form, untouched."""
    assert response.status_code == 200
    (parser := _Fields()).feed(response.text)
    return parser.values


def words_of(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())


def save(client, url, changes=None):
    return client.post(url, form_in(client.get(url)) | (changes or {}))
