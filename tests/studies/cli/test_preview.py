import numpy as np
from click.testing import CliRunner
from PIL import Image

from studies.cli import main
from tests.studies.media import samples


def preview(*arguments):
    return CliRunner().invoke(main, ["preview", *map(str, arguments)])


def test_it_draws_the_file_as_readers_will_see_it_and_passes_on_warnings(tmp_path):
    dataset = samples.dicom(samples.scene(), "MONOCHROME1", 12, BurnedInAnnotation="YES", **samples.WINDOW)
    file = samples.save(dataset, tmp_path / "IM0001")
    result = preview(file, "--out", tmp_path / "new/a.png")
    assert result.exit_code == 0
    assert "IM0001 declares burned-in text" in result.stderr
    assert abs(np.asarray(Image.open(tmp_path / "new/a.png")) - samples.reference(file)[0, ..., 0]).max() <= 0.5


def test_it_draws_any_slice_of_a_series(tmp_path):
    folder = samples.series(tmp_path / "knee", [3, 1, 2])
    assert "3 of 3" in preview(folder, "--slice", 3, "--out", tmp_path / "a.png").output
    assert Image.open(tmp_path / "a.png").getpixel((5, 5)) == 30
    assert "the last of knee is 3" in preview(folder, "--slice", 4, "--out", tmp_path / "a.png").stderr


def test_it_names_a_file_that_cannot_be_shown_and_writes_nothing(tmp_path):
    (tmp_path / "notes.png").write_text("notes")
    result = preview(tmp_path / "notes.png", "--out", tmp_path / "a.png")
    assert result.exit_code == 1
    assert "notes.png is damaged" in result.stderr
    assert not (tmp_path / "a.png").exists()


def test_it_never_overwrites_its_input(tmp_path):
    file = samples.picture(tmp_path / "a.png", samples.scene())
    assert "overwrite" in preview(file, "--out", file).stderr
    assert "would become a slice" in preview(tmp_path, "--out", file).stderr
    assert Image.open(file).mode == "I;16"
