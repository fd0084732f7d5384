"""Log lines without links, tokens or addresses, whichever library wrote them."""

import logging
import re

LINK = re.compile(r"\b[a-z][a-z+]{1,20}://[^\s'\"]+")
TOKEN_IN_PATH = re.compile(r"(/(?:read|join)/)[^/\s'\"]+")
QUERY_STRING = re.compile(r"(?<=\S)\?[^\s'\"]+")
EMAIL_ADDRESS = re.compile(r"(?<![\w.+%'-])[\w.+%'-]+(?:@|%40)[\w.-]+")
IPV4_ADDRESS = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b")
IPV6_ADDRESS = re.compile(r"(?<![\w:])(?=[0-9a-f:]*::|(?:[0-9a-f]+:){7})[0-9a-f:]{3,39}(?![\w:])", re.IGNORECASE)
# A long word with a digit, or with two capitals in a row, is more likely a token than a name in the code.
LIKELY_TOKEN = re.compile(r"(?<![\w:-])(?=[\w:-]*(?:\d|[A-Z]{2}))[\w:-]{20,}")

# They are applied in this order.
REPLACEMENTS = [
    (LINK, "[link]"),
    (TOKEN_IN_PATH, r"\1[token]"),
    (QUERY_STRING, "?[query]"),
    (EMAIL_ADDRESS, "[address]"),
    (IPV4_ADDRESS, "[address]"),
    (IPV6_ADDRESS, "[address]"),
    (LIKELY_TOKEN, "[token]"),
]


class PrivateFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for pattern, replacement in REPLACEMENTS:
            text = pattern.sub(replacement, text)
        return text
