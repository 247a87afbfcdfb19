"""Times `symstat derive` of one quantity from cold, against `python -c "import sympy"`. Needs Linux."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

RUNS = 15
DERIVE = [sys.executable, "-m", "symstat", "derive"]
COMMANDS = {
    "import sympy": [sys.executable, "-c", "import sympy"],
    "gamma variance": [*DERIVE, "X ~ Gamma(shape=k, scale=theta)", "Var[X]"],
    "Poisson skewness": [*DERIVE, "X ~ Poisson(lam)", "Skew[X]"],
    "typed kernel's variance": [*DERIVE, "X ~ kernel(x^(d-1)*exp(-(x/a)^p), x > 0); a, d, p > 0", "Var[X]"],
}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, **QUIET)
    return time.perf_counter() - start


def megabytes(command):
    """The sum of the peak resident sizes of the process and its worker."""
    peaks = {}
    with subprocess.Popen(command, **QUIET) as process:
        while process.poll() is None:
            try:
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                for pid in (process.pid, *children):
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(status.split("VmHWM:")[1].split()[0])
            except (OSError, IndexError):
                continue
    return sum(peaks.values()) / 1024


def main():
    rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(RUNS)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    print(f"{os.cpu_count()} cores, median of {RUNS} runs")
    for (name, command), median in zip(COMMANDS.items(), medians, strict=True):
        print(f"{name:25}{1e3 * median:5.0f} ms {median / medians[0]:5.2f}x {megabytes(command):5.0f} MB")


if __name__ == "__main__":
    main()
