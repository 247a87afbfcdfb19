"""Times `symstat build` in all formats: from cold, with no change, and after an edit to one page.

python benchmarks/building.py [BOOK]        It needs Linux.
"""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3
PR_SET_CHILD_SUBREAPER = 36
SHEET = "# Waits\n\n```symstat\nX ~ Exponential(rate=lam)\n? Var[X]\n```\n\nSo $E[X] = 1/\\lambda$.\n"
EDITS = {
    "no change": "",
    "a new sentence": "\nThis is edit {run}.\n",
    "a new block and formula": "\n```symstat\nW ~ Gamma(shape=k, scale={run})\n? Var[W]\n```\n"
    "\n$E[W] = {run}k$\n",
}


def seconds(book, folder):
    """By the clock, and of CPU in all the processes."""
    options = ["-o", folder / "out", "--cache", folder / "cache"]
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-m", "symstat", "build", book, *options], check=True, capture_output=True
    )
    elapsed = time.perf_counter() - start
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return elapsed, sum(os.times()[2:4]) - before


def measure(name, book, folder):
    pages = sorted(book.rglob("*.md"), key=lambda page: page.stat().st_size)
    print(f"{name}: {len(pages)} pages; the longest, {pages[-1].name}, is edited")
    print("  {:25}{:7.1f} s {:7.1f} s of CPU".format("from cold", *seconds(book, folder)), flush=True)
    for edit, text in EDITS.items():
        times = []
        for run in range(2, 2 + RUNS):
            with pages[-1].open("a", encoding="utf-8") as page:
                page.write(text.format(run=run))
            times.append(seconds(book, folder))
        print("  {:25}{:7.1f} s {:7.1f} s of CPU".format(edit, *map(min, zip(*times, strict=True))))


def main(source=Path(__file__).parent.parent / "derivations"):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that the workers' workers are counted
    print(f"{os.cpu_count()} cores; after the cold build, the least of {RUNS} runs")
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small"), Path(name, "large")
        (small / "sheet").mkdir(parents=True)
        (small / "sheet" / "waits.md").write_text(SHEET)
        measure("one sheet", small / "sheet", small)
        measure(Path(source).name, shutil.copytree(source, large / "book"), large)


if __name__ == "__main__":
    main(*sys.argv[1:])
