"""The pages need no edit for a new answer kind, whatever its keys and its labels are like."""

import re

import pytest
from django.template.loader import render_to_string
from pydantic import BaseModel

from frontend.console.setup.controls import Form
from studies.definition.answer_kinds.number import Number
from studies.definition.study_file.applicability import APPLIES
from studies.definition.study_file.fields import fields_of
from tests.drafting import form_in
from tests.making import case_rows, load_plain


class Region(BaseModel):
    radius: float = 1


class NewKeys(BaseModel):
    """None of its keys has words in `wording.yaml`."""

    type: str = "yes_no"
    regions: list[Region] = []
    search_area: Region | None = None


def form_html(values):
    control = Form(fields_of(NewKeys)).draw(values)
    return " ".join(render_to_string(control.template, {"control": control}).split())


def test_lists_and_switches_without_wording_still_have_labels():
    html = form_html({"regions": [{}]})
    assert ">Add an item</button>" in html
    assert 'aria-label="Remove this item"' in html
    assert 'name="f.search_area:on">Search area</label>' in html


def test_a_group_of_keys_shows_only_with_the_kind_that_owns_it(monkeypatch):
    only_with_numbers = APPLIES["Answer"]["unit"]
    monkeypatch.setitem(APPLIES, "NewKeys", {"search_area": only_with_numbers})
    assert re.search(r'data-when="f.type" data-is="[^"]+" hidden> <legend>Search area', form_html({}))
    assert re.search(r'data-when="f.type" data-is="[^"]+" > <legend>Search area', form_html({"type": "number"}))


@pytest.mark.parametrize("has_numeric_labels", [True, False])
def test_a_typed_truth_gets_a_number_pad_only_if_it_is_a_number(console, owner, monkeypatch, has_numeric_labels):
    rows = [row | {"truth": "3", "advice": "4"} for row in case_rows()]
    load_plain(rows, {"answer": {"type": "number"}}, by=owner)
    monkeypatch.setattr(Number, "has_numeric_labels", has_numeric_labels)
    page = console.get("/studies/short/setup/truth/")
    assert form_in(page)["truth:main:c0"] == ["3"]
    assert ('inputmode="decimal"' in page.text) == has_numeric_labels
