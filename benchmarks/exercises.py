"""Times symstat on files of exercises, and gives the peak of its memory.

    python benchmarks/exercises.py CASES.jsonl ...

Each line of a file has `given` and `ask`. The process is warm, but loses its caches, SymPy's included, before
each exercise.
"""

import json
import resource
import statistics
import sys
import time
from pathlib import Path

from sympy.core.cache import clear_cache

import symstat as ss


def seconds(case):
    ss.clear_caches()
    clear_cache()
    start = time.perf_counter()
    try:
        ss.derive(case["ask"], given=case["given"], timeout=None)
    except ss.SymstatError as error:
        print(f"not solved: {case['ask']} for {case['given']} ({type(error).__name__})")
    return time.perf_counter() - start


def main():
    cases = [json.loads(line) for file in sys.argv[1:] for line in Path(file).read_text("utf-8").splitlines()]
    if not cases:
        sys.exit(__doc__)
    seconds(cases[0])
    times = sorted(((seconds(case), f"{case['ask']} for {case['given']}") for case in cases), reverse=True)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    median = statistics.median(elapsed for elapsed, _ in times)
    print(f"{len(times)} exercises: median {1e3 * median:.0f} ms, {megabytes:.0f} MB")
    for elapsed, label in times[:3]:
        print(f"{elapsed:.1f} s  {label}")


if __name__ == "__main__":
    main()
