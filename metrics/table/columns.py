"""Which column plays which role."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from metrics.options import Options
from metrics.table import limits, roles
from metrics.table.cells import distinct, name_key
from metrics.table.decisions import DecisionTable
from metrics.table.draft import Draft
from metrics.table.errors import TableError, short_list

TRUST_ITEM = re.compile(r"tpa_[0-9]+")
DERIVED = ("skill", "confidence_level", "task", "step")


def unknown_name_error(name: str, known: Iterable[str], what: str = "column") -> TableError:
    known = list(known)
    close = get_close_matches(name, known, 1)
    hint = f"Did you mean “{close[0]}”?" if close else f"There are: {short_list(known, 30)}."
    return TableError(f"There is no {what} “{name}”. {hint}")


def scale_items(draft: Draft, options: Options) -> list[str]:
    items = {item for scale in options.scales.values() for item in scale.items}
    return [name for name in draft.frame.columns if name in items or TRUST_ITEM.fullmatch(name)]


def is_named(column: str, options: Options) -> bool:
    """Whether a column of this name would get a role, or the options speak of it."""
    items = [item for scale in options.scales.values() for item in scale.items]
    named = [*options.columns.values(), *options.by, *options.stated_by, *options.codes, *items]
    known = {*roles.ROLES, *roles.AUTHORS_COLUMNS.values(), *roles.RESPONSE_IDS, *map(name_key, named)}
    return name_key(column) in known or bool(TRUST_ITEM.fullmatch(name_key(column)))


def assign_roles(draft: Draft, options: Options, respondent: str | None = None) -> None:
    """Rename the columns: as the options say, else by the role's own name, else by the names that others use.

    `respondent` is the column in which a survey tool says who answered.
    """
    present = {name_key(code): name for name, code in draft.codes.items()}
    present |= {name_key(str(name)): str(name) for name in draft.frame}
    chosen: dict[str, str] = {}
    for role, name in options.columns.items():
        if name_key(role) not in roles.ROLES and not TRUST_ITEM.fullmatch(name_key(role)):
            raise unknown_name_error(role, roles.ROLES, "role")
        if name_key(name) not in present:
            raise unknown_name_error(name, present.values())
        if present[name_key(name)] in chosen.values():
            raise TableError(f"The column “{name}” is given two roles.")
        chosen[name_key(role)] = present[name_key(name)]
    items = [item for scale in options.scales.values() for item in scale.items] + list(
        filter(TRUST_ITEM.fullmatch, present)
    )
    candidates = [(name, name_key(name)) for name in (*roles.ROLES, *items)]
    # A heading of code and text can be named by its code.
    codes = {name_key(code) for code in draft.codes.values()}
    candidates += [(name, name_key(name)) for name in (*options.by, *options.codes) if name_key(name) in codes]
    candidates += [("reader", name_key(name)) for name in ("id", *roles.RESPONSE_IDS, respondent or "")]
    # Beside `initial` and `final`, a column called `AI` or `C1` may be anything.
    if not options.wide and {"hd1", "fhd"} & set(present):
        candidates += roles.AUTHORS_COLUMNS.items()
    for role, name in candidates:
        if role not in chosen and name in present and present[name] not in chosen.values():
            chosen[role] = present[name]
    displaced = {name: f"{name} (original)" for name in chosen if name in draft.frame}
    draft.frame = draft.frame.rename(columns=displaced | {name: role for role, name in chosen.items()})
    draft.origins |= chosen
    if "reader" not in chosen:
        raise TableError(
            f"No column says who the reader is. Call it “reader”, or choose it among the columns: "
            f"{short_list(draft.frame, 30)}.",
            "columns",
            "reader=NAME",
        )
    check_guessed_reader(draft, options)


def check_guessed_reader(draft: Draft, options: Options) -> None:
    """Row numbers, taken for readers, would make every decision count as independent."""
    named, origin = {name_key(role) for role in options.columns}, draft.origins["reader"]
    known_layout = options.wide or name_key(draft.origins.get("final", "")) == roles.AUTHORS_COLUMNS["final"]
    if name_key(origin) == "id" and "reader" not in named and not known_layout and "case" in draft.frame:
        readers = distinct(draft.frame["reader"])
        if len(readers) == draft.frame["reader"].ne("").sum() > draft.frame["case"].nunique():
            raise TableError(
                f"“{origin}” differs in every row, so it may number the rows and not the readers. Choose the readers’ "
                f"column. If each did read one case, choose “{origin}”.",
                "columns",
                "reader=NAME",
            )


def is_scored(draft: Draft, options: Options) -> bool:
    """The authors' names mean right and wrong. Under any other name, 0 and 1 are answers unless declared scored."""
    named = {name_key(role) for role in options.columns}
    theirs = [role for role in roles.READS if name_key(draft.origins.get(role, "")) == roles.AUTHORS_COLUMNS[role]]
    if options.scored or not theirs or named & set(theirs):
        return options.scored
    if "truth" not in draft.frame:
        return True
    if all(draft.frame[role].isin(["0", "1", ""]).all() for role in theirs):
        raise TableError(
            "HD1 and FHD hold 0 and 1, and there is also a truth column, so they could be scores or answers. "
            "If 1 means right, say that they are scored. If they are answers, choose them as the columns for "
            "“initial” and “final”.",
            "scored",
        )
    return False


def with_checked_grouping(table: DecisionTable) -> DecisionTable:
    """The table with its options' strata spelt as its columns are. Refuses unknown strata, and too many."""
    options = table.options
    known = {name_key(name): name for name in (*DERIVED, *table.frame.columns)}
    known |= {name_key(name): name_key(role) for role, name in options.columns.items()}

    def spelt(names: list[str]) -> list[str]:
        for name in names:
            if name_key(name) not in known:
                raise unknown_name_error(name, known.values(), "column to group by called")
        by = list(dict.fromkeys(known[name_key(name)] for name in names))
        columns = [name for name in by if name in table.frame]
        if columns and (total := len(table.frame[columns].drop_duplicates())) > limits.GROUPS:
            raise TableError(
                f"Grouping by {short_list(columns)} gives {total:,} groups, and the limit is {limits.GROUPS}."
            )
        return by

    return replace(
        table, options=options.model_copy(update={"by": spelt(options.by), "stated_by": spelt(options.stated_by)})
    )
