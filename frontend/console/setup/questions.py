"""The questions that an upload left open, as the Files page asks them."""

from collections import Counter
from typing import Any, get_args

from django.http import Http404, QueryDict

from frontend.console.pages import number_in
from studies.definition.case_table.namesakes import LOOSE
from studies.drafts.review import Review, review_draft
from studies.editing import settling
from studies.permissions import Access
from studies.refusals import Refused

from .cases import medium_view

LOOSE_SHOWN = 12
PICTURES = 6
ENTRIES_SHOWN = 50
ALL_NEW, ALL_DISCARDED = "new", "discard"


def asked(found: Review) -> dict[str, Any]:
    questions = found.questions
    loose = [
        {
            "name": name,
            "view": medium_view(found, LOOSE + name) | {"path": name},
            "pictured": [medium_view(found, path) for path in candidates[:PICTURES]],
            "others": candidates[PICTURES:],
        }
        for name, candidates in list(questions.loose.items())[:LOOSE_SHOWN]
    ]
    return {
        "loose": loose,
        "loose_count": len(questions.loose),
        "common_folders": _common_folders(questions.loose),
        "sheets": questions.sheets,
        "disputed": questions.disputed[:ENTRIES_SHOWN],
        "disputed_count": len(questions.disputed),
    }


def _folder(path: str) -> str:
    return path.rpartition("/")[0] + "/"


def _common_folders(loose: dict[str, list[str]]) -> list[str]:
    """Those in which every loose file has just one namesake, so that one choice places them all."""
    counts: Counter[str] = Counter()
    for candidates in loose.values():
        in_folders = Counter(map(_folder, candidates))
        counts.update(folder for folder, count in in_folders.items() if count == 1)
    return sorted(folder for folder, count in counts.items() if count == len(loose))[:PICTURES]


def answer(access: Access, post: QueryDict) -> None:
    study, revision = access.study, number_in(post, "revision")
    if "sheet" in post:
        settling.settle_open_questions(study, revision, access.user, sheet=number_in(post, "sheet"))
    elif "truth" in post:
        side: Any = post["truth"]
        if side not in get_args(settling.TruthSide):
            raise Http404
        settling.settle_open_questions(study, revision, access.user, truth=side)
    else:
        settling.settle_open_questions(
            study, revision, access.user, files=_targets(review_draft(study).questions.loose, post)
        )


def _targets(loose: dict[str, list[str]], post: QueryDict) -> dict[str, str]:
    for_all = post.get("all")
    if for_all == ALL_NEW:
        return {name: name for name in loose}
    if for_all == ALL_DISCARDED:
        return dict.fromkeys(loose, settling.DISCARD)
    if for_all:
        return {name: path for name, paths in loose.items() for path in paths if _folder(path) == for_all}
    targets = {}
    for name in loose:
        if (chosen := post.get(f"other:{name}") or post.get(f"place:{name}")) is not None:
            targets[name] = chosen
    if not targets:
        raise Refused("Choose which file it replaces first.")
    return targets
