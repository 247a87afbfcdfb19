"""Times `verify` on claims, on a folder of pages, and on a document and one ten times as long. Needs Unix.

python benchmarks/verifying.py claims.jsonl pages/
"""

import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import symstat as ss

SECTION = r"""
# Section {n}
Let $X \sim \mathrm{{Gam}}({n}, b)$, where $b$ is the rate. Then
$$E[X] = \int_0^\infty x \frac{{b^{{{n}}}}}{{\Gamma({n})}} x^{{{n} - 1}} e^{{-bx}} \, dx = \frac{{{n}}}{{b}}$$
and $\mathrm{{Var}}(X) = {n}/b^2$.
"""


def claims(path):
    times = []
    for case in map(json.loads, Path(path).read_text().splitlines()):
        ss.clear_caches()
        start = time.perf_counter()
        ss.verify(case["claim"], case["given"], timeout=None)
        times.append(time.perf_counter() - start)
    print(f"{len(times)} claims: median {1e3 * statistics.median(times):.0f} ms, worst {max(times):.1f} s")


def command(path):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "symstat", "verify", path], capture_output=True, text=True)
    totals = re.sub(r"\s+", " ", (done.stdout + done.stderr).strip().splitlines()[-1])
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"{Path(path).name}: {time.perf_counter() - start:.1f} s, largest process {largest:.0f} MB; {totals}"
    )


def main():
    command(sys.argv[2])
    with tempfile.TemporaryDirectory() as folder:
        for count in (30, 300):
            page = Path(folder, f"{count}_sections.md")
            page.write_text("".join(SECTION.format(n=f"{2 + n / 1000:g}") for n in range(1, count + 1)))
            command(page)
    claims(sys.argv[1])


if __name__ == "__main__":
    main()
