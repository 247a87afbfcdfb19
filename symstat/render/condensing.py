"""The steps that a reader needs. Each one shown is one or more checked steps in a row; none is new."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy as sp
from sympy import Basic

from symstat.core.network import Laws
from symstat.core.nodes import Limit, Quantity, RandomVariable, random_variables
from symstat.core.step import Message, Step, all_steps
from symstat.core.text import text

Chain = list[Step]
"""Steps of which each goes on from the one before."""

OTHERWISE = (sp.true,)
"""The conditions of a case that is all that the others leave."""
_RESTATING = ("stated", "read off")
_WITHOUT_WORK = ("this case", "known values", "restrict", "joint over marginal")
_GAMMAS = (sp.gamma, sp.beta, sp.binomial, sp.factorial)


def condensed(steps: Sequence[Step], laws: Laws, shown: set[tuple[Basic, ...]]) -> list[Step]:
    """`shown` has what the reader was told before, and gains what these steps conclude."""
    kept: list[Chain] = []
    chains = _without_unused_marginals(_chains(steps))
    for chain, following in zip(chains, [*chains[1:], None], strict=False):
        conclusion = (chain[0].before, chain[-1].after, *chain[0].conditions)
        if conclusion not in shown and not (following and _restates(chain, following)):
            shown.add(conclusion)
            alike = following and any(_is_alike(chain, earlier, laws) for earlier in kept)
            kept.append([_fused(chain[0], chain[-1], Message("likewise"))] if alike else chain)
    return [step for chain in kept for step in _shortened(chain, laws, shown)]


def joint_law(step: Step) -> tuple[Basic, ...]:
    """The variables, if the step reads their joint law off the model."""
    subject = step.before.subject if step.rule == "read off" and isinstance(step.before, Quantity) else None
    return subject.args if isinstance(subject, sp.Tuple) else ()


def _chains(steps: Sequence[Step]) -> list[Chain]:
    chains: list[Chain] = []
    for step in steps:
        last = chains[-1][-1] if chains and chains[-1][-1].conditions == step.conditions else None
        if last and step.before == last.after:
            chains[-1].append(step)
        elif last and step.rule == "whole line" and _values(step.after) == _values(last.after):
            chains[-1][-1] = replace(last, after=step.after)  # only the ends of the cases differ
        else:
            chains.append([step])
    return chains


def _values(formula: Basic) -> set[Basic]:
    return {value for value, _ in formula.args} if isinstance(formula, sp.Piecewise) else {formula}


def _fused(first: Step, last: Step, message: Message) -> Step:
    return replace(first, message=message, after=last.after, substeps=())


def _restates(chain: Chain, following: Chain) -> bool:
    """Whether it says only what the statement of the model does."""
    step = chain[0]
    general = isinstance(step.before, Quantity) and not any(at.is_number for at in step.before.options)
    needed = following[0].rule == "same density" or isinstance(following[0].before, Limit)
    return len(chain) == 1 and step.rule in _RESTATING and general and not needed


def _without_unused_marginals(chains: list[Chain]) -> list[Chain]:
    """A joint law comes with that of its first variable, which many questions never use."""
    own = [chain for chain in chains if chain[0].rule != "marginal" and not joint_law(chain[0])]
    about = [s.before for chain in own for s in all_steps(chain) if isinstance(s.before, Quantity)]

    def is_used(marginal: Basic) -> bool:
        if not isinstance(marginal, Quantity):
            return True
        variables = random_variables(marginal.subject)
        involved = ((random_variables(q.subject), random_variables(q.given)) for q in about)
        return any(subject | given <= variables or given & variables for subject, given in involved)

    return [chain for chain in chains if chain[0].rule != "marginal" or not own or is_used(chain[0].before)]


def _is_alike(chain: Chain, earlier: Chain, laws: Laws) -> bool:
    """Whether it does for one variable just what was done for another of the same family."""
    heads = chain[0].before, earlier[0].before
    rules, others = ([step.rule for step in all_steps(side)] for side in (chain, earlier))
    variables = [variable for head in heads for variable in head.atoms(RandomVariable)]
    if rules != others or len(rules) < 3 or len(variables) != 2 or not all(v in laws for v in variables):
        return False
    new, old = variables
    family = laws[new].family
    return (
        bool(family and new != old and family == laws[old].family)
        and heads[0].xreplace({new: old}) == heads[1]
    )


def _shortened(chain: Chain, laws: Laws, shown: set[tuple[Basic, ...]]) -> Chain:
    steps: Chain = []
    for step in chain:
        if step.rule == "simplify" and steps and text(step.before) == text(step.after):
            steps[-1] = replace(steps[-1], after=step.after)
        elif step.rule == "simplify":
            steps.append(replace(step, message=_how_simplified(step)))
        elif step.rule == "cases":
            steps[-1:] = _in_few_cases(steps[-1:], step, laws, shown)
        else:
            steps.append(replace(step, substeps=tuple(condensed(step.substeps, laws, set(shown)))))
    return steps


def _how_simplified(step: Step) -> Message:
    if not step.before.has(sp.gamma) or step.after.has(*_GAMMAS):
        return step.message
    if step.after.has(sp.sin) and not step.before.has(sp.sin):
        return Message("simplify by reflection")
    return Message("simplify a beta function" if step.before.has(sp.beta) else "simplify gamma functions")


def _in_few_cases(previous: Chain, step: Step, laws: Laws, shown: set[tuple[Basic, ...]]) -> Chain:
    """A step that collects cases, and the step before it if there is one."""
    cases = list(_cases(step))
    worked = [case for case in cases if not (_is_one_step(case, step) and _is_plainly_zero(case[0]))]
    if 0 < len(worked) < len(cases):
        cases, step = worked, replace(step, message=Message("zero elsewhere"))
    if previous and len(cases) == 1 and cases[0][0].rule == "this case" and not previous[0].substeps:
        (general,), ((first, *later),) = previous, cases  # its formula need not be written twice
        cases = [[replace(first, message=general.message, before=general.before), *later]]
        previous, step = [], replace(step, before=general.before)
    elif isinstance(step.after, sp.Piecewise):
        rest = [case for case in cases if case[-1].after == step.after.args[-1].expr]
        same = len({(case[0].rule, case[0].reason) for case in rest}) == 1
        if 1 < len(rest) < len(cases) and same and all(_is_one_step(case, step) for case in rest):
            cases = [
                *(case for case in cases if case not in rest),
                [replace(rest[0][0], conditions=OTHERWISE)],
            ]
    substeps = (s for case in cases for s in condensed(_past_the_choice(case), laws, set(shown)))
    return [*previous, replace(step, substeps=tuple(substeps))]


def _cases(step: Step) -> Iterator[list[Step]]:
    case: list[Step] = []
    for substep in step.substeps:
        if case and case[-1].conditions != substep.conditions:
            yield case
            case = []
        case.append(substep)
    yield from [case] * bool(case)


def _is_one_step(case: list[Step], whole: Step) -> bool:
    return len(case) == 1 and case[0].before == whole.before and not case[0].substeps


def _is_plainly_zero(step: Step) -> bool:
    return step.after == 0 and step.rule in _WITHOUT_WORK


def _past_the_choice(case: list[Step]) -> list[Step]:
    """Picking a case's formula needs no line of its own if the next step narrows it further."""
    if [step.rule for step in case[:2]] == ["this case", "restrict"]:
        return [replace(case[1], before=case[0].before), *case[2:]]
    return case
