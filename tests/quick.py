"""Which tests `./run test --quick` runs: those of answers, the blind, plans, verdicts and the contract suites.

A new test is among them if it lies in one of the folders, or if its file's name has one of the words. It is left out
if it needs the running server or a browser, or is marked `slow`.
"""

from pathlib import Path

TESTS = Path(__file__).parent
FOLDERS = ("javascript", "studies/api", "studies/definition", "studies/exports", "studies/protocol", "studies/reading")
WORDS = {
    "answers",
    "blanks",
    "blind",
    "capabilities",
    "contract",
    "kept",
    "kinds",
    "plan",
    "plans",
    "scoring",
    "verdicts",
}
SLOW_FIXTURES = {"browser", "running_server"}
# Whatever their files are called, these test something else or need a browser.
OTHER_FOLDERS = ("benchmarks", "browser")


def includes_file(path):
    if _is_in(path, OTHER_FOLDERS):
        return False
    words_in_name = path.stem.split("_")
    return _is_in(path, FOLDERS) or not WORDS.isdisjoint(words_in_name)


def is_slow(test):
    return bool(test.get_closest_marker("slow")) or not SLOW_FIXTURES.isdisjoint(test.fixturenames)


def _is_in(path, folders):
    return any(path.is_relative_to(TESTS / folder) for folder in folders)
