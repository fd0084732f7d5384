"""The steps that CONTRIBUTING.md gives for a new answer kind work as they are written."""

import os
import shutil
import subprocess
import sys

from tests.contributing import PAGE, contributing_example

PACKAGES = ("frontend", "harness", "metrics", "studies", "tests")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_two_new_files_and_the_registries_make_a_kind_that_keeps_the_contract(tmp_path):
    for package in PACKAGES:
        shutil.copytree(PAGE.parent / package, tmp_path / package)
    shutil.copy(PAGE.parent / "pyproject.toml", tmp_path)
    kinds = tmp_path / "studies/definition/answer_kinds"
    controls = tmp_path / "frontend/reading/static/reading/controls"

    (kinds / "pair.py").write_text(contributing_example("python"), "utf-8")
    edit(kinds / "__init__.py", "from .rating", "from .pair import Pair\nfrom .rating")
    edit(kinds / "__init__.py", "[YesNo, ", "[YesNo, Pair, ")
    (controls / "pair.js").write_text(contributing_example("js"), "utf-8")
    edit(
        controls / "index.js",
        "import { ratingControl }",
        'import { pairControl } from "./pair.js";\nimport { ratingControl }',
    )

    contracts = ["tests/studies/definition/test_answer_kinds.py", "tests/studies/definition/test_advice_sources.py"]
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-k", "pair or each_key", *contracts]
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    environment["PYTHONPATH"] = str(tmp_path)
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "test_advice_sources.py ." in run.stdout
