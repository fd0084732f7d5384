"""The languages in which readers can take a study, found from the files that exist.

English is the language of the source. Any other is offered once it has three files. For Italian they are:

    frontend/reading/locale/it/LC_MESSAGES/django.mo      the pages
    frontend/reading/locale/it/LC_MESSAGES/djangojs.mo    the browser code
    studies/templates/mail/reader.it.txt                  the mail

The header of the first must give `X-Language-Name` and `X-Decimal-Sign`.
"""

import gettext
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

# The repository, or the folder into which the wheel was installed.
PACKAGES_FOLDER = Path(__file__).parents[1]
LOCALE_FOLDER = PACKAGES_FOLDER / "frontend" / "reading" / "locale"
MAIL_FOLDER = PACKAGES_FOLDER / "studies" / "templates" / "mail"


@dataclass(frozen=True)
class Language:
    code: str
    """As in `study.yaml`, such as `it` or `pt-br`."""
    name: str
    """In English, for the console."""
    decimal_sign: str


ENGLISH = Language(code="en", name="English", decimal_sign=".")


def language_code(locale_name: str) -> str:
    """The code for a catalogue's folder: `pt-br` for `pt_BR`."""
    return locale_name.lower().replace("_", "-")


def _read_language(locale: Path) -> Language | None:
    """None while a part is missing. An error would also stop the commands that make the missing parts."""
    code = language_code(locale.name)
    page_catalogue = locale / "LC_MESSAGES" / "django.mo"
    browser_catalogue = locale / "LC_MESSAGES" / "djangojs.mo"
    mail_text = MAIL_FOLDER / f"reader.{code}.txt"
    if not (page_catalogue.exists() and browser_catalogue.exists() and mail_text.exists()):
        return None

    with page_catalogue.open("rb") as file:
        header = gettext.GNUTranslations(file).info()
    name = header.get("x-language-name")
    decimal_sign = header.get("x-decimal-sign")
    if not name or not decimal_sign:
        return None
    return Language(code, name, decimal_sign)


def _find_languages() -> list[Language]:
    languages = [ENGLISH]
    for locale in sorted(LOCALE_FOLDER.iterdir()):
        language = _read_language(locale)
        if language is not None:
            languages.append(language)
    return languages


_FOUND = _find_languages()

# The codes, English first.
LANGUAGES = tuple(language.code for language in _FOUND)
LANGUAGE_NAMES = {language.code: language.name for language in _FOUND}
DECIMAL_SIGNS = {language.code: language.decimal_sign for language in _FOUND}


def written_number(number: float, language: str) -> str:
    """A number with the language's decimal sign, and with neither thousands separators nor an exponent."""
    # Fifteen digits hide the error of binary fractions, so that 0.1 + 0.2 is written as 0.3.
    rounded = Decimal(f"{number:.15g}")
    return format(rounded, "f").replace(".", DECIMAL_SIGNS[language])
