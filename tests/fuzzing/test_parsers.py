"""Good files, damaged at random. Each parser must give a result or its own plain refusal, and nothing else.

For a longer run: FUZZ_ROUNDS=5000 ./run test tests/fuzzing/test_parsers.py
"""

import io
import os
import random
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import xlsxwriter

from metrics import bundle
from metrics.options import Options
from metrics.table import TableError, read
from studies import examples
from studies.definition.checks.check import check, check_folder, files_in, read_table
from studies.definition.faults import FaultyStudy
from studies.definition.study_file import yaml_text
from studies.editing import archives
from studies.lifecycle.freezing import protocol_from
from studies.protocol.plan import draw_plan
from studies.readers import reader_lists
from studies.refusals import Refused
from tests.making import write_study

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 50))
AWKWARD = [
    *(b"", b"0", b"-1", b"1e999", b"nan", b"-inf", b"9" * 5000, b"0.5", b"null", b"true", b"uncertain", b"none"),
    *(b"[]", b"{}", b"[[]]", b"{a: b}", b"&a [*a]", b"*a", b"!!set", b"? [a]", b"<<", b"---", b"{advice}", b"{", b"%s"),
    *(b"\x00", b"\xff", b"\r", b"\n", b"\t", b'"', b",", b";", b"|", b":", b"@", b"../x", b"/", b'"\\ud800"'),
    *("²".encode(), "٣".encode(), "İ".encode(), "\ufeff".encode(), b"0001-01-01T00:00:00+14:00", b"9999-12-31"),
]
DECISIONS = [
    ["reader", "case", "truth", "initial", "advice", "final", "initial_confidence", "final_confidence"],
    *([f"r{n // 3}", f"c{n % 3}", "yes", ("yes", "no")[n % 2], "yes", "yes", "2", "3"] for n in range(9)),
]


def damaged(good):
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        data = good
        for _ in range(rng.choice([1, 1, 2, 4])):
            data = damage_once(data, rng)
        yield data


def damage_once(data, rng):
    """Words swapped for awkward ones reach deep into a parser; cuts and flipped bytes try its first steps."""
    words = list(re.finditer(rb"[\w.]+|$", data))
    start, end = rng.choice(words).span()
    position = rng.randrange(len(data) + 1)
    awkward_word = data[:start] + rng.choice(AWKWARD) + data[end:]
    another_awkward_word = data[:start] + rng.choice(AWKWARD) + data[end:]
    misplaced_word = data[:start] + rng.choice(words)[0] + data[end:]
    changed_byte = data[:position] + rng.randbytes(1) + data[position + 1 :]
    cut = data[:position] + data[position + rng.randrange(200) :]
    return rng.choice([awkward_word, another_awkward_word, misplaced_word, changed_byte, cut])


def survives(parse, inputs, file, refusal=()):
    """Fails with the first crash of each type, and the numbers of the inputs that caused them."""
    crashes = {}
    for number, data in enumerate(inputs):
        file.write_bytes(data)
        try:
            with suppress(refusal):
                parse(file)
        except BaseException as error:  # a panic in a compiled library is no Exception
            crashes.setdefault(type(error), (number, error))
    if crashes:
        numbers, errors = zip(*crashes.values(), strict=True)
        raise BaseExceptionGroup(f"Inputs {list(numbers)}", errors)


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def damaged_zips(good, member):
    """From outside, and from inside, where the checksums hold."""
    with ZipFile(io.BytesIO(good)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    yield from damaged(zipped(members))
    yield from (zipped(members | {member: content}) for content in damaged(members[member]))


def allocate(checked):
    """What passes the check must also run."""
    assert draw_plan(
        protocol_from(checked, defaultdict(lambda: {"digest": "0", "manifest": None}), seed=1), "[]", 0, None
    ).steps


def as_csv(rows):
    return "".join(",".join(row) + "\n" for row in rows).encode()


@pytest.mark.parametrize("example", ["xray", "prices"])
def test_a_study_file_and_its_case_table(example, tmp_path):
    examples.write(example, tmp_path, cases=2)
    allocate(check_folder(tmp_path))
    yaml = tmp_path / "study.yaml"
    table = tmp_path / "cases.csv"
    good = yaml.read_bytes()
    survives(lambda _: allocate(check_folder(tmp_path)), damaged(good), yaml, FaultyStudy)
    data = yaml_text.parse(good)[0]
    files = files_in(tmp_path)
    inputs = damaged(table.read_bytes())
    survives(lambda file: allocate(check(data, read_table(file), files)), inputs, table, FaultyStudy)


@pytest.mark.parametrize("example", ["mri", "ecg", "endoscopy", "polyps"])
def test_the_other_designs_study_files(example, tmp_path):
    good = (Path(examples.__file__).parent / example / "study.yaml").read_bytes()
    write_study(tmp_path)
    survives(lambda _: check_folder(tmp_path), damaged(good), tmp_path / "study.yaml")


def test_a_decision_table(tmp_path):
    survives(lambda file: read(file, Options()), damaged(as_csv(DECISIONS)), tmp_path / "table.csv", TableError)


def test_a_workbook(tmp_path):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(DECISIONS):
            sheet.write_row(number, 0, row)
    inputs = damaged_zips(file.getvalue(), "xl/worksheets/sheet1.xml")
    survives(lambda file: read(file, Options()), inputs, tmp_path / "table.xlsx", TableError)


def test_an_uploaded_zip(tmp_path):
    out = tmp_path / "out"
    out.mkdir()

    def unpack(file):
        for path, unpacked in archives.unpack([("study.zip", file)], out).items():
            assert unpacked.parent == out
            assert (out / path).resolve().is_relative_to(out)

    good = zipped({"study/study.yaml": "name: a", "study/media/1.png": "png"})
    paths = (name.partition(b"\0")[0] for name in damaged(b"study/media/series/1.png"))
    names = (zipped({path.decode("latin-1"): "png"}) for path in paths if path)
    survives(unpack, [*damaged(good), *names], tmp_path / "study.zip", FaultyStudy)


@pytest.mark.parametrize(
    "good", [b"name,email,site\nReader one,one@example.org,A\n", b'"Reader, one" <one@example.org>; two@example.org']
)
def test_a_list_of_readers(good, tmp_path):
    def paste(file):
        reader_lists.read_text(file.read_bytes().decode(errors="replace"))

    for parse in (reader_lists.read_file, paste):
        survives(parse, damaged(good), tmp_path / "readers.csv", Refused)


def test_a_bundle(tmp_path):
    folder = tmp_path / "report"
    folder.mkdir()
    files = {"decisions.csv": b"", "results.csv": b"", "analysis.json": Options().model_dump_json().encode()}
    for name, content in (files | {"protocol.json": b"{}"}).items():
        (folder / name).write_bytes(content)
    bundle.write_bundle(folder, tmp_path / "good.zip")
    for member in ("manifest.json", "analysis.json"):
        survives(bundle.verify, damaged_zips((tmp_path / "good.zip").read_bytes(), member), tmp_path / "bundle.zip")
