"""What a user waits for at the command line, start-up included, and in Python: on small inputs and on large ones."""

import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import metrics
from benchmarks.measuring import FIRSTREAD, Stopwatch, command_seconds
from benchmarks.targets import Figure
from harness.home import throwaway_home
from metrics.simulation import simulate
from studies.local.stack import free_port
from studies.local.stores import program_path

# Two moments in the output of `demo`, each with a text that its line holds.
DEMO_MOMENTS = {"the reader's link": "/read/", "the last line": "Ctrl-C"}


def measure() -> Iterator[Figure]:
    folder = throwaway_home() / "work"
    folder.mkdir()
    program_path("postgres")  # The download is not ours to time.

    yield time_command(folder, "--help")
    yield from time_demo("demo, the first time")
    yield from time_demo("demo again")
    yield from time_example(folder, "xray")
    yield from time_example(folder, "mri")
    yield time_command(folder, "backup all.zip", remark=" (all of the above)")
    yield time_command(folder, "restore all.zip --replace")
    yield time_command(folder, "plan")
    yield from time_analysis(folder, readers=21, cases=20)
    yield from time_analysis(folder, readers=2_740, cases=90)


def time_command(folder: Path, arguments: str, remark: str = "") -> Figure:
    seconds = command_seconds(FIRSTREAD, *arguments.split(), cwd=folder)
    return Figure(arguments + remark, seconds, "s")


def time_demo(name: str) -> list[Figure]:
    figures = []
    stopwatch = Stopwatch()
    command = [str(FIRSTREAD), "demo", f"--port={free_port()}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        assert demo.stdout
        for moment, text in DEMO_MOMENTS.items():
            assert any(text in line for line in demo.stdout), "demo did not start"
            figures.append(Figure(f"{name}, until {moment}", stopwatch.seconds, "s"))
        demo.send_signal(signal.SIGINT)
    return figures


def time_example(folder: Path, example: str) -> Iterator[Figure]:
    """Every command in a study's life, from a new folder to a verified bundle."""
    yield time_command(folder, f"new {example} --from {example}")
    media = folder / example / "media"
    file_count = sum(path.is_file() for path in media.rglob("*"))
    size = f" ({file_count:,} files)"
    first_medium = min(media.iterdir()).relative_to(folder)
    yield time_command(folder, f"validate {example}", remark=size)
    yield time_command(folder, f"preview {first_medium} --out preview.png")
    yield time_command(folder, f"load {example}", remark=size)
    yield time_command(folder, f"rehearse {example} --out {example}-out")
    yield time_command(folder, f"export {example}-rehearsal --out {example}-out")
    yield time_command(folder, f"verify {example}-out/bundle.zip")


def time_analysis(folder: Path, readers: int, cases: int) -> Iterator[Figure]:
    """The same table at the command line and in Python."""
    name = f"{readers}x{cases}"
    table = simulate(readers, cases)
    table.to_csv(folder / f"{name}.csv", index=False)
    yield time_command(folder, f"analyze {name}.csv --positive yes")
    yield time_command(folder, f"analyze {name}.csv --positive yes --out {name}")

    # A notebook pays for the imports only once, so a small analysis comes first.
    metrics.analyze(table.head(400), positive="yes").save(folder / "warm")
    stopwatch = Stopwatch()
    analysis = metrics.analyze(table, positive="yes")
    yield Figure(f"metrics.analyze, {name}", stopwatch.seconds, "s")
    stopwatch = Stopwatch()
    analysis.save(folder / name)
    yield Figure(f"its save, {name}", stopwatch.seconds, "s")
