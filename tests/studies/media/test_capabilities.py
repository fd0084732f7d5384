import subprocess
import sys

from studies.media.capabilities import capabilities_of
from tests.studies.media import samples


def test_only_a_clip_plays_and_only_the_others_have_stills(prepare, tmp_path):
    image = prepare(samples.picture(tmp_path / "a.png", samples.scene()))
    series = prepare(samples.series(tmp_path / "knee", [1, 2]))
    clip = prepare(samples.clip(tmp_path / "a.webm", frames=2))
    capabilities = [capabilities_of(medium.manifest) for medium in (image, series, clip)]
    assert [one.plays for one in capabilities] == [False, False, True]
    assert [one.has_stills for one in capabilities] == [True, True, False]


def test_asking_for_capabilities_imports_no_decoder():
    script = "import sys, studies.media.capabilities; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "PIL", "pydicom", "imagecodecs"}.isdisjoint(imported)
