"""Reads symstat's own derivations back: as they are, and with one sign or factor changed in one step.

python benchmarks/read_back.py catalogue.jsonl [EVERY]
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import symstat as ss

ROW = re.compile(r"(?:&=|^\\boxed\{.*? =) (.*)$")


def slipped(row, rng):
    """With a sign changed, or with its first term doubled."""
    start = ROW.search(row).start(1)
    signs = [found.start() + 1 for found in re.finditer(r" [-+] ", row) if found.start() > start]
    if signs and rng.random() < 0.5:
        at = rng.choice(signs)
        return row[:at] + "+-"[row[at] == "+"] + row[at + 1 :]
    start += row[start] == "-"
    return row[:start] + r"2 \cdot " + row[start:]


def main():
    cases = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    rng, statuses, changed = random.Random(1), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.md")
        for case in cases[:: int(sys.argv[2]) if sys.argv[2:] else 1]:
            rows = ss.derive(case["ask"], case["given"]).markdown().splitlines()
            page.write_text("\n".join(rows))
            verdicts = ss.verify_document(page)
            statuses.update(verdict.status for verdict in verdicts)
            for verdict in (v for v in verdicts if v.status in ("refuted", "suspect")):
                print(f"{case['id']}:{verdict.line}: {verdict}")
            # The first row is the density. Doubling 0 or infinity changes nothing.
            steps = [i for i, row in enumerate(rows) if ROW.search(row)][1:]
            steps = [
                i
                for i in steps
                if not re.match(r"(0|-?\\infty|\\text\{undefined\})\W*$", ROW.search(rows[i])[1])
            ]
            i = rng.choice(steps)
            rows[i] = slipped(rows[i], rng)
            page.write_text("\n".join(rows))
            there = [v for v in ss.verify_document(page) if v.line == i + 1]
            # A change can leave the value as it was: twice infinity, or the sign of a term that is 0.
            same = bool(there) and all(verdict.status in ("proved", "confirmed") for verdict in there)
            caught = any(verdict.status == "refuted" for verdict in there)
            changed["refuted" if caught else "still true" if same else "missed"] += 1
            if not caught:
                print(
                    f"{case['id']}:{i + 1}: missed: {rows[i][:90]} ({'; '.join(map(str, there))[:90]})",
                    flush=True,
                )
    print(f"as printed: {dict(statuses)}; changed: {dict(changed)}")


if __name__ == "__main__":
    main()
