"""Times the commands on large CSV files, against only reading them with pandas. Needs Linux."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import symstat

RUNS = 5
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3])"
WRITE = "import sys, reading; reading.write(*sys.argv[1:])"
COMMANDS = {
    "describe": ["{}"],
    "classify": ["{}", "--target", "kind"],
    "regress": ["a = u + v*b + w*c", "{}"],
    "fit": ["X ~ Gumbel(m, s)", "{}", "--column", "a"],
    "test": ["t", "{}", "--column", "a", "--mean", "50"],
}
FILES = [(30, ",."), (10**6, ",."), (10**6, ";,"), (10**7, ",.")]


def write(path, rows, separator, mark):
    """Four columns of numbers with six decimals, one of them with gaps, and a column of words."""
    rng, rows = np.random.default_rng(0), int(rows)
    columns = {name: rng.normal(50, 10, rows) for name in "abcd"}
    columns["d"][5::100] = np.nan
    columns["kind"] = pl.Series(["red", "green", "blue"]).gather(rng.integers(3, size=rows))
    frame = pl.DataFrame(columns, nan_to_null=True)
    frame.write_csv(path, separator=separator, decimal_comma=mark == ",", float_precision=6, null_value="NA")


def cost(*arguments):
    """CPU seconds, a worker's included; elapsed seconds; and the peak megabytes of the largest process."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def command(name, path):
    return "-m", "symstat", name, *(word.format(path) for word in COMMANDS[name])


def main():
    compileall.compile_dir(Path(symstat.__file__).parent, quiet=1)  # as an installer does, and did for pandas
    print("CPU seconds, elapsed seconds and MB")
    for rows, form in FILES:
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/data.csv"
            # Written in another process, since a child's peak memory starts from its parent's.
            subprocess.run(
                [sys.executable, "-c", WRITE, path, str(rows), *form], cwd=Path(__file__).parent, check=True
            )
            commands = {"pandas": ("-c", PANDAS, path, *form)} | {
                name: command(name, path) for name in COMMANDS
            }
            least = np.min([[cost(*words) for words in commands.values()] for _ in range(RUNS)], axis=0)
        print(f"\n{rows:,} rows, with the separator and the decimal mark {form}")
        for name, (cpu, elapsed, megabytes) in zip(commands, least, strict=True):
            print(f"{name:10}{cpu:6.2f}{elapsed:6.2f}{megabytes:6.0f}", flush=True)


if __name__ == "__main__":
    main()
