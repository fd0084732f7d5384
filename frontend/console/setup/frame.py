"""What the set-up pages share: their order, and which page mends which fault."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from frontend.console.pages import study_page
from studies.definition.faults import STUDY_FILE, Fault, Key
from studies.drafts.review import Review, review_draft
from studies.models import Study
from studies.permissions import Access, Permission
from studies.versions.proposed import CLOSED

from .wording import console_message, describe_key

EXAMPLES_OF_A_FAULT = 2
NOTES_SHOWN = 10


@dataclass(frozen=True)
class Section:
    """One page. `keys` are the keys of the definition that its form edits.

    `own_keys` are those that a page sets with controls of its own.
    """

    slug: str
    title: str
    keys: tuple[str, ...] = ()
    intro: str = ""
    needs: Permission = Permission.EDIT
    own_keys: tuple[str, ...] = ()

    def url(self, study: Study) -> str:
        if self.keys:
            return reverse("console:design", args=[study.name, self.slug])
        return reverse(f"console:{self.slug}", args=[study.name])


SECTIONS = {
    section.slug: section
    for section in (
        Section("files", "Files"),
        Section("task", "Question and advice", ("tasks",), "What readers see and decide on each case."),
        Section("columns", "Columns", own_keys=("keep_columns",)),
        Section(
            "flow", "Flow and arms", ("arms", "stratify_by", "choose_tasks"), "When the advice comes, and to whom."
        ),
        Section(
            "questions",
            "Questionnaires",
            ("profile", "screening", "before", "after"),
            "What each reader is asked once, apart from the cases.",
        ),
        Section(
            "texts",
            "Texts",
            ("title", "consent", "instructions", "debrief", "thanks", "contact", "language", "synthetic", "name"),
            "Write **bold** between double stars, start a list’s lines with a dash, and skip a line for a paragraph.",
        ),
        Section(
            "schedule",
            "Readers and schedule",
            ("readers", "schedule", "open_link", "screen", "seed"),
            "How many read, when, and at what pace. You invite them on the Readers tab.",
        ),
        Section(
            "analysis",
            "Analysis plan",
            ("analysis",),
            "What you state here is frozen at launch, and the report leads with it.",
        ),
        Section("cases", "Cases", needs=Permission.PROTOCOL),
        Section("setup", "Check and launch", needs=Permission.PROTOCOL, own_keys=("inspected_media",)),
        Section("versions", "Versions", needs=Permission.PROTOCOL),
    )
}
SECTION_OF_KEY: dict[Key, str] = {
    (key,): section.slug for section in SECTIONS.values() for key in (*section.keys, *section.own_keys)
}


def faults_by_section(found: Review) -> dict[str, list[Fault]]:
    sections: dict[str, list[Fault]] = {}
    of_media = set(found.media_faults)
    for fault in found.faults:
        if fault.file == STUDY_FILE:
            slug = SECTION_OF_KEY.get(fault.key[:1], "questions")
        elif not found.draft.grid:
            slug, fault = "files", Fault("Upload the case table: a spreadsheet with one row for each case.", "")
        elif "' is missing." in fault.message and not found.paths:
            slug, fault = "files", Fault("Upload the images or clips that the case table names.", "")
        else:
            slug = "files" if fault in of_media else "columns"
        sections.setdefault(slug, []).append(fault)
    return {slug: list(dict.fromkeys(sections[slug])) for slug in SECTIONS if slug in sections}


def fault_lines(faults: Iterable[Fault]) -> list[str]:
    """A fault that many rows share is told for the first few, and then counted."""
    alike: dict[object, list[Fault]] = {}
    for fault in faults:
        kind = (fault.key, re.sub(r"'[^']*'|\S+\.\w+|\d+", "", fault.message)) if fault.row else fault
        alike.setdefault(kind, []).append(fault)
    told = []
    for group in alike.values():
        told += [_line(fault) for fault in group[:EXAMPLES_OF_A_FAULT]]
        if more := len(group[EXAMPLES_OF_A_FAULT:]):
            told[-1] += f" Likewise in {more:,} more row{'s' * (more > 1)}."
    return told


def note_lines(notes: Iterable[Fault]) -> list[str]:
    """The console keeps the list of inspected media itself, and shows none of its codes."""
    return fault_lines(note for note in notes if note.key != ("inspected_media",))[:NOTES_SHOWN]


def _line(fault: Fault) -> str:
    if fault.file == STUDY_FILE:
        return ": ".join(filter(None, [describe_key(fault.key), console_message(fault)]))
    where = ", ".join([*[f"Row {fault.row}"] * bool(fault.row), *(f"column {name}" for name in fault.key)])
    return ": ".join(filter(None, [where, console_message(Fault(fault.message))]))


def setup_page(
    request: HttpRequest, access: Access, found: Review, slug: str, template: str = "", /, **context: Any
) -> HttpResponse:
    study, faults = access.study, faults_by_section(found)
    launched = study.state != Study.State.DRAFT
    steps = [
        {
            "title": "Check" if launched and section.slug == "setup" else section.title,
            "url": section.url(study),
            "current": section.slug == slug,
            "faults": len(fault_lines(faults.get(section.slug, ()))),
        }
        for section in SECTIONS.values()
        if section.needs in access.can and (launched or section.slug != "versions")
    ]
    at = next((at for at, step in enumerate(steps) if step["current"]), len(steps))
    frame = {
        "section": SECTIONS[slug],
        "steps": steps,
        "following": steps[at + 1] if at + 1 < len(steps) else None,
        "review": found,
        "revision": found.draft.revision,
        "launched": launched,
        "closed": CLOSED if study.state == Study.State.CLOSED else "",
        "faults": fault_lines(faults.get(slug, ())),
    }
    return study_page(request, access, f"setup/{template or slug}.html", "setup", **frame | context)


def redirect_after_save(request: HttpRequest, study: Study, here: str) -> HttpResponse:
    """After a save: to the step that was clicked, or on to the next if this one has no faults, or else back."""
    then = request.POST.get("then")
    if not then and here in faults_by_section(review_draft(study)):
        messages.warning(request, "Saved, but this page has something to mend, now or later.")
    elif not (then := then or request.POST.get("onwards")):
        messages.success(request, "Saved.")
    return redirect(next((s.url(study) for s in SECTIONS.values() if s.url(study) == then), SECTIONS[here].url(study)))
