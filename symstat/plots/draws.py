"""A sampler's draws against the law that they should follow."""

import numpy as np
from numpy.typing import ArrayLike

from symstat.core.errors import DataError
from symstat.core.step import Message
from symstat.plots.chart import Chart, Panel, Series
from symstat.plots.curves import Curve, both, top_of
from symstat.plots.laws import scatter
from symstat.plots.settings import only_setting, titled
from symstat.plots.shapes import Drawn, Exact, greatest_gap, view_of
from symstat.plots.style import COLOURS, DATA, MARK, THEORY
from symstat.render.outline import Block, Prose
from symstat.sampling.arguments import Values, generator, number, taken_by
from symstat.sampling.base import Sampler, Target, uniform
from symstat.sampling.rejection import Rejection

PROPOSALS = 1200


def draws_chart(target: Target, drawn: ArrayLike, given: Values, sampler: Sampler | None = None) -> Chart:
    law, draws = target.compile(), np.asarray(drawn)
    if (
        draws.dtype.kind not in "iuf"
        or draws.ndim not in (1, 2)
        or not draws.size
        or not np.isfinite(draws).all()
    ):
        raise DataError("the draws must be one or more finite numbers, or pairs of them")
    values = only_setting(given, (sampler or law).parameters)
    title = titled(target.given, values)
    if draws.ndim > 1:
        return scatter(title, target.of, {"": draws})
    curves = [Curve(f"{len(draws):,} draws", Drawn(draws), DATA)]
    findings: list[Block] = []
    if not target.problem:
        curves.append(Curve("the law", Exact(law, taken_by(law, values)), THEORY))
        gap = greatest_gap(curves[0].shape, curves[1].shape)
        findings.append(Prose([Message("gap of draws", count=f"{len(draws):,}", gap=f"{gap:.4f}")]))
    panels = both(curves, view_of([curves[-1].shape]), target.of)
    if isinstance(sampler, Rejection):
        k, rate = sampler.envelope(**values)
        panels = [_envelope(sampler, values), panels[0]]
        findings.insert(0, Prose([Message("envelope used", k=f"{k:.4g}", share=f"{rate:.4g}")]))
    return Chart(title, panels, findings)


def _envelope(sampler: Rejection, values: Values) -> Panel:
    """Points spread evenly under the envelope. Those under the target too are kept."""
    target, proposal = (Exact(law, taken_by(law, values)) for law in (sampler.law, sampler.proposal))
    k, total, random = sampler.envelope(**values).k, number(sampler.total, values), generator(0)
    view = view_of([target, proposal])
    z = proposal.quantile(uniform(random, PROPOSALS))
    u = uniform(random, PROPOSALS) * k * proposal.height(z)
    kept, x = u < total * target.height(z), np.union1d(target.grid(view), proposal.grid(view))
    series = [
        Series(f"envelope, k = {k:.4g}", "line", x, k * proposal.height(x), MARK),
        Series("the law", "line", x, total * target.height(x), THEORY),
        Series("kept", "dots", z[kept], u[kept], COLOURS[0]),
        Series("rejected", "dots", z[~kept], u[~kept], "0.6"),
    ]
    return Panel(sampler.target.of, "height", series, view, (0, 1.08 * k * top_of(proposal, view)))
