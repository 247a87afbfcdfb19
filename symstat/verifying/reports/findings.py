"""All that one run found."""

import json
from collections import Counter
from dataclasses import dataclass, field

from symstat.verifying.verdict import STATUSES, Verdict

FAULTS = ("refuted", "suspect")
DECIDED = ("proved", "confirmed", "refuted")


@dataclass
class Findings:
    verdicts: list[Verdict] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The documents that were read."""
    errors: list[str] = field(default_factory=list)
    """Why the others were not."""
    warnings: list[str] = field(default_factory=list)
    """The inputs that were not followed."""

    def add(self, other: "Findings") -> None:
        self.verdicts += other.verdicts
        self.files += other.files
        self.errors += other.errors
        self.warnings += other.warnings

    @property
    def totals(self) -> dict[str, int]:
        counts = Counter(verdict.status for verdict in self.verdicts)
        return {status: counts[status] for status in STATUSES}

    @property
    def decided(self) -> bool:
        return any(verdict.status in DECIDED for verdict in self.verdicts)

    def summary(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.totals.items())
        files = f"{len(self.files)} document{'s' * (len(self.files) != 1)}"
        unread = f"; {len(self.errors)} could not be read" if self.errors else ""
        return f"{files}: {counts}{unread}."

    def json(self) -> str:
        found = {"totals": self.totals, "verdicts": [verdict.data() for verdict in self.verdicts]}
        rest = {"files": self.files, "errors": self.errors, "warnings": self.warnings}
        return json.dumps(found | rest, indent=2) + "\n"


def place(file: str | None, cell: int | None, line: int | None) -> str:
    return ":".join(str(part) for part in (file, cell and f"cell {cell}", line) if part)


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else "\ufffd" for c in " ".join(text.split()))
