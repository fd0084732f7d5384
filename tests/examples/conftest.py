from functools import cache

import pytest

from studies import examples
from studies.definition.checks.check import check_folder


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """`whole(name)` gives an example's folder at full size and its check. Each is written once."""

    @cache
    def build(name):
        folder = tmp_path_factory.mktemp(name)
        examples.write(name, folder)
        return folder, check_folder(folder)

    return build
