"""What a user waits for at the command line, start-up included, and in Python: on small inputs and on large ones."""

import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import metrics
from benchmarks.targets import Figure
from harness.home import throwaway_home
from metrics.simulation import simulate
from studies.local.stack import free_port
from studies.local.stores import program_path

FIRSTREAD = str(Path(sys.executable).with_name("firstread"))


def measure() -> Iterator[Figure]:
    folder = throwaway_home() / "work"
    folder.mkdir()
    program_path("postgres")  # The download is not ours to time.

    def timed(command: str, note: str = "") -> Figure:
        started = time.perf_counter()
        subprocess.run([FIRSTREAD, *command.split()], cwd=folder, check=True, capture_output=True)
        return Figure(f"{command}{note}", time.perf_counter() - started, "s")

    yield timed("--help")
    yield from _demo("demo, the first time")
    yield from _demo("demo again")
    for example in ("xray", "mri"):
        yield timed(f"new {example} --from {example}")
        files = f" ({sum(path.is_file() for path in (folder / example / 'media').rglob('*')):,} files)"
        yield timed(f"validate {example}", files)
        yield timed(f"preview {min((folder / example / 'media').iterdir()).relative_to(folder)} --out preview.png")
        yield timed(f"load {example}", files)
        yield timed(f"rehearse {example} --out {example}-out")
        yield timed(f"export {example}-rehearsal --out {example}-out")
        yield timed(f"verify {example}-out/bundle.zip")
    yield timed("backup all.zip", " (all of the above)")
    yield timed("restore all.zip --replace")
    yield timed("plan")
    for readers, cases in ((21, 20), (2_740, 90)):
        table, name = simulate(readers, cases), f"{readers}x{cases}"
        table.to_csv(folder / f"{name}.csv", index=False)
        yield timed(f"analyze {name}.csv --positive yes")
        yield timed(f"analyze {name}.csv --positive yes --out {name}")
        metrics.analyze(table.head(400), positive="yes").save(folder / "warm")  # A notebook imports once.
        started = time.perf_counter()
        found = metrics.analyze(table, positive="yes")
        yield Figure(f"metrics.analyze, {name}", (analysed := time.perf_counter()) - started, "s")
        found.save(folder / name)
        yield Figure(f"its save, {name}", time.perf_counter() - analysed, "s")


def _demo(name: str) -> list[Figure]:
    started, figures = time.perf_counter(), []
    with subprocess.Popen([FIRSTREAD, "demo", f"--port={free_port()}"], stdout=subprocess.PIPE, text=True) as process:
        for mark, until in (("/read/", "the reader's link"), ("Ctrl-C", "the last line")):
            assert any(mark in line for line in process.stdout or ()), "demo did not start"
            figures.append(Figure(f"{name}, until {until}", time.perf_counter() - started, "s"))
        process.send_signal(signal.SIGINT)
    return figures
