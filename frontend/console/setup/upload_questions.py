"""The questions that an upload left open, as the Files page asks them.

There are three: which sheet of a workbook has the cases; which medium a *loose* file replaces, when it has the name
of one but not its folder; and whether a new table or a value that was entered by hand holds, where they disagree.
"""

from collections import Counter
from typing import Any, get_args

from django.http import Http404, QueryDict

from frontend.console.pages import number_in
from studies.definition.case_table.namesakes import LOOSE
from studies.drafts.review import Review, review_draft
from studies.editing import settling
from studies.permissions import Access
from studies.refusals import Refused

from .case_display import display_medium

LOOSE_FILES_SHOWN = 12
NAMESAKES_PICTURED = 6
FOLDERS_OFFERED = 6
ENTRIES_SHOWN = 50
# What the buttons for all loose files post, unless they post a folder.
ALL_NEW = "new"
ALL_DISCARDED = "discard"

# By the name of a loose file: the media in use that have the same name.
Namesakes = dict[str, list[str]]


def questions_context(reviewed: Review) -> dict[str, Any]:
    """For `setup/parts/questions.html`."""
    questions = reviewed.questions
    shown_names = list(questions.loose)[:LOOSE_FILES_SHOWN]
    return {
        "loose": [_display_loose_file(reviewed, name, questions.loose[name]) for name in shown_names],
        "loose_count": len(questions.loose),
        "common_folders": _common_folders(questions.loose),
        "sheets": questions.sheets,
        "disputed": questions.disputed[:ENTRIES_SHOWN],
        "disputed_count": len(questions.disputed),
    }


def _display_loose_file(reviewed: Review, name: str, namesakes: list[str]) -> dict[str, Any]:
    uploaded = display_medium(reviewed, LOOSE + name)
    uploaded["path"] = name
    return {
        "name": name,
        "view": uploaded,
        "pictured": [display_medium(reviewed, path) for path in namesakes[:NAMESAKES_PICTURED]],
        "others": namesakes[NAMESAKES_PICTURED:],
    }


def _folder_with_slash(path: str) -> str:
    """A file outside all folders gives `/`, because a button cannot post an empty choice."""
    return path.rpartition("/")[0] + "/"


def _common_folders(loose: Namesakes) -> list[str]:
    """The folders in which every loose file has just one namesake, so that one choice places them all."""
    files_placed: Counter[str] = Counter()
    for namesakes in loose.values():
        namesakes_by_folder = Counter(_folder_with_slash(path) for path in namesakes)
        for folder, count in namesakes_by_folder.items():
            if count == 1:
                files_placed[folder] += 1
    common = [folder for folder, count in files_placed.items() if count == len(loose)]
    return sorted(common)[:FOLDERS_OFFERED]


def answer_question(access: Access, post: QueryDict) -> None:
    study = access.study
    revision = number_in(post, "revision")
    if "sheet" in post:
        settling.settle_open_questions(study, revision, access.user, sheet=number_in(post, "sheet"))
    elif "truth" in post:
        side: Any = post["truth"]
        if side not in get_args(settling.TruthSide):
            raise Http404
        settling.settle_open_questions(study, revision, access.user, truth=side)
    else:
        destinations = _posted_destinations(review_draft(study).questions.loose, post)
        settling.settle_open_questions(study, revision, access.user, files=destinations)


def _posted_destinations(loose: Namesakes, post: QueryDict) -> dict[str, str]:
    """By the name of a loose file: the path that it is to have, or `settling.DISCARD`."""
    for_all = post.get("all")
    if for_all == ALL_NEW:
        return {name: name for name in loose}
    if for_all == ALL_DISCARDED:
        return dict.fromkeys(loose, settling.DISCARD)
    if for_all:
        return _namesakes_in_folder(loose, for_all)

    destinations = {}
    for name in loose:
        chosen = post.get(f"other:{name}") or post.get(f"place:{name}")
        if chosen is not None:
            destinations[name] = chosen
    if not destinations:
        raise Refused("Choose which file it replaces first.")
    return destinations


def _namesakes_in_folder(loose: Namesakes, folder: str) -> dict[str, str]:
    in_folder = {}
    for name, namesakes in loose.items():
        for path in namesakes:
            if _folder_with_slash(path) == folder:
                in_folder[name] = path
    return in_folder
