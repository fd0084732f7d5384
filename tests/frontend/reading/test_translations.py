import gettext
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

from frontend import reading
from studies.languages import LANGUAGES, LOCALE_FOLDER, PACKAGES_FOLDER, language_code
from studies.models import Study

ROOT = Path(reading.__file__).parent
LOCALES = sorted(path.name for path in LOCALE_FOLDER.iterdir() if path.is_dir())
STRINGS = r'((?:"[^"]*"\s*)+)'
# For each catalogue, how its messages are marked in each kind of file.
SOURCES = {
    "django": {"*.html": rf"{{% translate {STRINGS}", "*.py": rf"\b_\(\s*{STRINGS}"},
    "djangojs": {"*.js": rf"\bt\(\s*{STRINGS}"},
}


def messages_in(domain):
    messages = set()
    for glob, pattern in SOURCES[domain].items():
        for path in ROOT.rglob(glob):
            for literals in re.findall(pattern, path.read_text()):
                messages.add("".join(re.findall(r'"([^"]*)"', literals)))
    return messages


def placeholders_in(message):
    return sorted(re.findall(r"{\w+}", message))


@pytest.mark.parametrize("locale", LOCALES)
@pytest.mark.parametrize("domain", SOURCES)
def test_every_message_is_translated_and_compiled(domain, locale):
    source = polib.pofile(LOCALE_FOLDER / locale / "LC_MESSAGES" / f"{domain}.po")
    catalog = {entry.msgid: entry.msgstr for entry in source}
    compiled = gettext.translation(domain, LOCALE_FOLDER, [locale])
    assert catalog.keys() == messages_in(domain)
    for message, translated in catalog.items():
        assert compiled.gettext(message) == translated
        assert placeholders_in(translated) == placeholders_in(message)


@pytest.mark.parametrize("locale", LOCALES)
def test_every_language_with_a_catalogue_is_offered(locale):
    code = language_code(locale)
    assert code in LANGUAGES, "A file or a header is missing. See studies/languages.py"
    assert len(code) <= Study._meta.get_field("language").max_length


# It runs on a copy of the packages, which knows German from its files alone.
READ_IN_GERMAN = """
import django
django.setup()

from django.test import Client
from django.template.loader import render_to_string
from studies.languages import LANGUAGES
from tests.making import launch_plain, new_reader

assert LANGUAGES[0] == "en" and "de" in LANGUAGES and "fr" not in LANGUAGES, LANGUAGES
rows = [{"case": "a", "truth": "1", "advice": "1.375", "image": "none"}]
visitor = new_reader(launch_plain(rows, {"answer": {"type": "number"}}, language="de"))
visitor.client = Client(SERVER_NAME="localhost")

room = visitor.get(f"/read/{visitor.reader.token}/").text
assert '<html lang="de"' in room
assert "DE Synthetic cases" in room
assert "DE AI advice" in room
assert visitor.until("final")["advice"]["label"] == "1,375"
assert "DE This link does not work" in visitor.get("/read/cut/", **{"Accept-Language": "de"}).text
assert "DE This link does not work: it is" in visitor.get("/reminders/cut/").text
assert render_to_string("mail/reader.de.txt") == "Einladung"
"""


def add_catalogues(packages, locale, headers):
    """Each translation is its message after the locale's name, such as "DE Pause"."""
    folder = packages / "frontend/reading/locale" / locale / "LC_MESSAGES"
    folder.mkdir(parents=True, exist_ok=True)
    for domain in SOURCES:
        catalog = polib.POFile()
        catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8", **headers}
        for message in messages_in(domain):
            catalog.append(polib.POEntry(msgid=message, msgstr=f"{locale.upper()} {message}"))
        catalog.save_as_mofile(folder / f"{domain}.mo")


def test_a_new_language_is_its_catalogues_and_its_mail_text(tmp_path, transactional_db):
    for package in ("frontend", "studies"):
        shutil.copytree(PACKAGES_FOLDER / package, tmp_path / package)
    add_catalogues(tmp_path, "de", {"X-Language-Name": "German", "X-Decimal-Sign": ","})
    (tmp_path / "studies/templates/mail/reader.de.txt").write_text("Einladung")
    # French has no mail text, so it is not offered.
    add_catalogues(tmp_path, "fr", {"X-Language-Name": "French", "X-Decimal-Sign": ","})
    (tmp_path / "studies/templates/mail/reader.fr.txt").unlink(missing_ok=True)

    environment = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{PACKAGES_FOLDER}"}
    command = [sys.executable, "-c", READ_IN_GERMAN]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
