from contextlib import suppress

import pytest
import xlsxwriter
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from metrics.options import Options
from metrics.table import read
from studies.exports.tables import stream_table
from studies.readers.invitees import Invitee
from studies.readers.reader_lists import read_file, read_text
from studies.readers.roster import add_readers
from studies.refusals import Refused
from tests.making import launch_plain, new_reader

A, B = "a@example.org", "o'b@example.org"


def people(found):
    return [(one.name, one.email) for one in found.invitees]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"{A}\n\n {B} \n", ["", ""]),
        (f"{A}, {B}.", ["", ""]),
        (f"mailto:{A};'{B}';", ["", ""]),
        (f'Reader, First <{A}>; "Second Reader" <{B}>', ["Reader, First", "Second Reader"]),
        (f"First Reader\t{A}\r\n{B} (Second Reader)", ["First Reader", "Second Reader"]),
        (f"email\n{A}\n{B}", ["", ""]),
        (f"Nome\tCognome\tPosta\nFirst\tReader\t{A}\nSecond\t\t{B}", ["First Reader", "Second"]),
        (f"Name,Surname,E-mail\nFirst,Reader,{A}\n,,Second <{B}>", ["First Reader", "Second"]),
        (f"Spring readers\n\nname;email\nFirst\u00a0Reader;{A}\u200b\nSecond;{B}\n;\n", ["First Reader", "Second"]),
    ],
)
def test_it_reads_lists_as_people_paste_them(text, names):
    assert people(read_text(text)) == list(zip(names, (A, B), strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{A}\nb.example.org", "Line 2 has no address"),
        (f"First,{A},North", "Line 1 holds text that could be a name or something else"),
        (f"{A}\tNorth\n{B}\tSouth", "Line 1 holds text .* Add a first line"),
        (f"{A}\n{B}, North", "Line 2 holds text"),
        (f"North\t{A}\nNorth\t{B}", "Line 2 holds text"),
        (f"name,email\nFirst,{A} {B}", "Row 2: .* is not one email address"),
        ("name,email\nFirst,é@example.org", "Row 2: .* is not one email address"),
        (f"name,email,site\nFirst,{A},North\n,,South", "Row 3 has neither"),
        (f"name,email\nFi\x07rst,{A}", r"Row 2: .* U\+0007"),
        (f"name,email\n{'x' * 201},{A}", "longer than 200"),
        (f"name,email\nFirst,{A}\n---", "Row 3 has neither"),
        ("site,role\nNorth,resident", "no addresses"),
        ("name,email\n", "names no readers"),
    ],
)
def test_it_names_the_cause_of_a_refusal(text, cause):
    with pytest.raises(Refused, match=cause):
        read_text(text)


def test_it_reads_a_workbook_and_a_file_of_bare_addresses(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "readers.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Full name", "Email address", "Years in post"], ["First", A, 3]]):
            sheet.write_row(number, 0, row)
    assert read_file(tmp_path / "readers.xlsx").invitees == [Invitee("First", A, attributes={"years_in_post": "3"})]
    (tmp_path / "bare.txt").write_text(f"{A}\n{B}\n")
    assert people(read_file(tmp_path / "bare.txt")) == [("", A), ("", B)]
    (tmp_path / "bare.txt").write_text(f"First,{A},North\nSecond,{B},South\n")
    with pytest.raises(Refused, match="has no header"):
        read_file(tmp_path / "bare.txt")


def test_one_value_in_two_letter_cases_is_one_group():
    assert read_text(f"email,site\n{A},North\n{B},NORTH").columns == {"site": ["North"]}


def test_columns_that_tell_who_someone_is_are_not_suggested():
    rows = [f"r{n}@example.org,{'NS'[n % 2]},B{n},1,boss@example.org" for n in range(6)]
    assert read_text("\n".join(["email,site,badge,phone,manager", *rows])).suggested() == ["site"]


@given(st.lists(st.sampled_from([*"a@.,;<>\"' \t\n\r\0é", "email", "name", A]), max_size=12).map("".join))
def test_any_text_is_read_or_refused(text):
    with suppress(Refused):
        assert read_text(text).invitees


NAMES = st.text(max_size=8) | st.sampled_from(
    ["Site", "site", "task", "patient", "HD1", "tpa_1", "position", "invited_position"]
)


@pytest.mark.django_db
def test_nothing_accepted_as_an_attribute_blocks_or_bends_the_export(tmp_path):
    study = launch_plain()
    visitor = new_reader(study)
    visitor.until()

    def exported():
        (tmp_path / "decisions.csv").write_text("".join(stream_table(study, "decisions.csv")), "utf-8", newline="")
        return read(tmp_path / "decisions.csv", Options(exact=True))

    plain = exported()

    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(NAMES, st.text(max_size=12), max_size=4))
    @example({"site": "\0", "a": "\ud83d"})
    @example({"site": '=1,"\n😀', "Site": "\u2028x\r", "task": "x", "patient": "p", "HD1": "1", "tpa_1": "many"})
    @example({"position": "chief", "invited_position": "second", "intermediate": "yes", "final score": "high"})
    def check(attributes):
        with suppress(Refused), transaction.atomic():
            (added,) = add_readers(study, [Invitee(attributes=attributes)]).readers
            study.readers.update(attributes=added.attributes)
            table = exported()
            assert table.frame[plain.frame.columns].equals(plain.frame)
            assert len(table.frame.columns) == len(plain.frame.columns) + len(added.attributes)
            transaction.set_rollback(True)

    check()


@pytest.mark.parametrize("count", [2, 20])
def test_a_column_with_a_value_for_each_reader_starts_unticked_whatever_its_name(count):
    rows = [f"r{n}@example.org,North,{n or ''}" for n in range(count)]
    assert read_text("\n".join(["email,site,matricola", *rows])).suggested() == ["site"]
