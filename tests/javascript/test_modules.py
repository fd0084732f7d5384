"""Runs the unit tests of the browser's modules, which are the `*.test.js` files of this folder, in Node."""

import shutil
import subprocess
from pathlib import Path

import playwright

# Playwright brings its own Node, for a machine that has none on PATH.
NODE = shutil.which("node") or Path(playwright.__file__).parent / "driver" / "node"


def test_the_browser_modules_pass_their_unit_tests():
    test_files = sorted(Path(__file__).parent.glob("*.test.js"))
    assert test_files
    done = subprocess.run([NODE, "--test", *test_files], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
