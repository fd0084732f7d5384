import numpy as np
import pytest

from studies.media import planes
from studies.media.display import render
from studies.media.pool import Child


@pytest.fixture(scope="session")
def child():
    """One decoding process for all tests, since starting one takes longer than most of them."""
    child = Child()
    yield child
    child.stop()


class Prepared:
    def __init__(self, outcome, folder):
        self.manifest, self.faults, self.warnings = outcome.manifest, outcome.faults, outcome.warnings
        self.folder = folder

    def shown(self, index=0):
        assert not self.faults
        return np.asarray(render(self.manifest, self.folder, index).convert("RGB")).astype(int)

    @property
    def values(self):
        codes, values = planes.unpack_plane((self.folder / "0").read_bytes())
        return values[codes].reshape(self.manifest["height"], -1)

    @property
    def served(self):
        """Every byte that a reader could get."""
        assert {file.name for file in self.folder.iterdir()} == set(self.manifest["parts"])
        return repr(self.manifest).encode() + b"".join(file.read_bytes() for file in self.folder.iterdir())

    @property
    def fault(self):
        (fault,) = self.faults
        assert self.manifest is None
        return fault


@pytest.fixture
def prepare(child, tmp_path_factory):
    def run(source):
        folder = tmp_path_factory.mktemp("parts")
        return Prepared(child.prepare("key", source, folder), folder)

    return run
