"""Times `symstat describe` on large CSV files, against only reading them with pandas. Needs Linux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

RUNS = 5
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3])"
WRITE = "import sys, reading; reading.write(*sys.argv[1:])"
WARM = """
import sys, time, timeit, pandas, symstat
from symstat.data.tables import read_table
path, separator, mark = sys.argv[1:]
for call in (
    lambda: (table := read_table(path)).complete(table.names),
    lambda: str(symstat.describe(path)),
    lambda: pandas.read_csv(path, sep=separator, decimal=mark),
):
    print(f"{min(timeit.repeat(call, timer=time.process_time, number=1, repeat=4)):10.2f}", end="")
"""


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


def main():
    print(f"{'rows':10}{'form':6}{'symstat: CPU s, elapsed s, MB':>30}{'pandas':>30}", end="   ")
    print("warm: read, describe, pandas")
    for rows, form in ((10, ",."), (10**6, ",."), (10**6, ";,"), (10**7, ",.")):
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/data.csv"
            # Written in another process, since a child's peak memory starts from its parent's.
            subprocess.run(
                [sys.executable, "-c", WRITE, path, str(rows), *form], cwd=Path(__file__).parent, check=True
            )
            commands = ("-m", "symstat", "describe", path), ("-c", PANDAS, path, *form)
            least = np.min([[cost(*command) for command in commands] for _ in range(RUNS)], axis=0)
            warm = subprocess.check_output([sys.executable, "-c", WARM, path, *form], text=True)
        print(f"{rows:<10}{form:6}" + "".join(f"{a:14.2f}{b:8.2f}{c:8.0f}" for a, b, c in least) + warm)


if __name__ == "__main__":
    main()
