"""One HTML page that needs no script and no network."""

import html
from collections.abc import Iterator, Sequence
from itertools import groupby

from symstat.core.errors import NotationError
from symstat.document import formulas
from symstat.document.mathml import aligned, for_browsers
from symstat.verifying.reports.findings import FAULTS, Findings, place, printable
from symstat.verifying.verdict import Verdict

HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>symstat verify</title>
<style>
:root { color-scheme: light dark; --tone: light-dark(#5f6670, #9aa2ad) }
.proved, .confirmed { --tone: light-dark(#1a7f37, #56d364) }
.refuted { --tone: light-dark(#c62828, #ff7b72) }
.suspect { --tone: light-dark(#9a6700, #e3b341) }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
body { overflow-wrap: anywhere }
h2 { margin-top: 2rem; font-size: 1.2rem }
b { color: var(--tone) }
summary { cursor: pointer; padding: .3rem 0 }
article { border-left: 4px solid var(--tone); background: #8881; margin: .8rem 0; padding: .5rem 1rem }
article p { margin: .2rem 0 }
.totals { display: flex; flex-wrap: wrap; gap: 0 1.5rem; list-style: none; padding: 0 }
.formula { overflow-x: auto; overflow-y: hidden; padding: .5rem 0 }
.overline { border-top: 1px solid; padding-top: .1em }
math { font-size: 1.15rem; width: max-content }
mtd[style*="text-align: left"] { text-align: -webkit-left !important }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1rem 1rem; margin: .3rem 0 }
dl { align-items: baseline }
dt { opacity: .7 }
dd { margin: 0 }
</style>
</head>
<body>
<h1>symstat verify</h1>"""


def page(findings: Findings) -> str:
    return "\n".join([HEAD, *_body(findings), "</body>\n</html>\n"])


def _body(findings: Findings) -> Iterator[str]:
    counts = (f'<li class="{status}"><b>{n}</b> {status}</li>' for status, n in findings.totals.items())
    yield f'<ul class="totals">{"".join(counts)}</ul>'
    if not findings.decided:
        yield "<p>Nothing could be checked.</p>"
    if problems := findings.errors + findings.warnings:
        yield f"<h2>Not read</h2>\n<ul>{''.join(f'<li>{_text(line)}</li>' for line in problems)}</ul>"
    if not findings.files:
        yield from map(_article, findings.verdicts)
        return
    for status in FAULTS:
        if faults := [verdict for verdict in findings.verdicts if verdict.status == status]:
            yield f"<h2>{status.capitalize()}</h2>"
            yield from map(_article, faults)
    others = [verdict for verdict in findings.verdicts if verdict.status not in FAULTS]
    if others:
        yield "<h2>Other formulas</h2>"
    for file, verdicts in groupby(others, lambda verdict: verdict.file):
        yield from _folded(file or "", list(verdicts))


def _folded(file: str, verdicts: Sequence[Verdict]) -> Iterator[str]:
    counts = Findings(list(verdicts)).totals.items()
    tally = ", ".join(f'<span class="{status}"><b>{n}</b> {status}</span>' for status, n in counts if n)
    yield f"<details><summary><code>{_text(file)}</code>: {tally}</summary>"
    yield from map(_article, verdicts)
    yield "</details>"


def _article(verdict: Verdict) -> str:
    where = _text(place(verdict.file, verdict.cell, verdict.line))
    facts = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in _facts(verdict))
    return (
        f'<article class="{verdict.status}"><p><b>{verdict.status}</b> <code>{where}</code></p>\n'
        f"{_formula(verdict.source)}\n<p>{_text(verdict.reason)}</p><dl>{facts}</dl></article>"
    )


def _facts(verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Those that its reason does not give already."""
    if refutation := verdict.refutation:
        if refutation.latex:
            yield "Correction", _formula(refutation.latex)
        point = ", ".join(f"{name} = {value}" for name, value in refutation.values.items())
        sides = "the left side is {}, the right side {}".format(*refutation.sides)
        if not all(part in verdict.reason for part in (point, *refutation.sides)):
            yield "Counterexample", _text(f"at {point}, {sides}" if point else sides)
        if refutation.slip and refutation.slip not in verdict.reason:
            yield "Likely slip", _text(refutation.slip)
    if verdict.given:
        yield "Model", f"<code>{_text(verdict.given)}</code>"


def formula(latex: str) -> str:
    """As MathML; or as text, if it cannot be set."""
    try:
        part = formulas.formula(latex, display=True)
        return for_browsers(aligned(part.text) if part.kind == "equations" else part.text, display=True)
    except NotationError:
        return f"<code>{_text(latex)}</code>"


def _formula(latex: str) -> str:
    return f'<div class="formula" title="{_text(latex)}">{formula(printable(latex))}</div>'


def _text(words: str) -> str:
    return html.escape(printable(words))
