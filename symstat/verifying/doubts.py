"""Why a formula that fails as it was read may rest on the words around it."""

import re

from symstat.claims.families import families_in
from symstat.claims.link import Link
from symstat.claims.outcome import Refutation
from symstat.core.listing import words
from symstat.notation.latex.statements import Chain
from symstat.verifying.declarations import Declaration, mentioned
from symstat.verifying.links import JUDGED
from symstat.verifying.surroundings import Item

HEDGES = re.compile(
    r"zero|cent(e|r)|standard|identical|same|symmetric|negative|positive|disjoint|exclusive|partition|subset"
    r"|correlat|indicator|constant|not|never|false|wrong|mistake|零|相同|同分布|互斥|不相[容关]|对称|标准|错",
    re.IGNORECASE,
)
"""Words that may restrict a claim about any variables."""
DENIALS = re.compile(
    r"\b(not (true|hold|the case|generally|correct)|false|wrong|incorrect|mistake|fallacy|tempting)\b"
    "|错误|不成立",
    re.IGNORECASE,
)
NEARLY = re.compile(
    r"approxim|asymptot|roughly|(first|second|leading) order|central limit|\blarge\b|näherung|aproxim"
    "|近似|中心极限|充分大",
    re.IGNORECASE,
)
PROVISO = re.compile(
    r"(?:^|[,(])\s*(?:and |but |now |so )?"
    r"(?:if|when|over|under|for|given|assum\w+|suppos\w+|without|after|during|within|in(?= [\w ]+ case))"
    r"\b([^,]*)",
    re.IGNORECASE,
)
"""A clause that may limit its sentence."""
EMPTY = words(
    "a an the that this these and or is are be we it its of to then have has get obtain find follows with"
    " any all every each arbitrary general two random variable variables event events constant constants real"
    " number numbers example instance independent distribution law mean variance expectation expected value"
    " second third fourth moment moments density function parameter parameters rate scale shape sample size"
)
"""The words of such a clause that limit nothing."""


def doubt(
    item: Item, declarations: list[Declaration], link: Link, found: Refutation, unsettled: set[str]
) -> str:
    """`unsettled` has the letters of which the section has said something that was not taken in."""
    assert item.statement
    around = item.before.prose[-300:] + " " + item.after.prose[:150]
    named = mentioned((*link.left, *link.right))
    used = [d for d in declarations if d.names & named]
    generic = any(name.startswith("P(") for name in found.values)
    if item.statement.qualified:
        return "it has a condition or a remark that was not read"
    if DENIALS.search(around):
        return "the text may say as much"
    if NEARLY.search(item.sentence):
        return "it may be meant as an approximation"
    if any(d.doubted for d in (used or declarations * any(name in named for name in "fFp"))):
        return "the model that was taken may not be the one that is meant"
    if sum(not d.defined for d in declarations) > 1 and not link.labels and not item.independent:
        return "its variables were taken as independent"
    if letters := named & unsettled - {name for d in declarations for name in d.names}:
        return f"the text says more of {min(letters)}"
    if (generic and HEDGES.search(around)) or (found.values and _has_a_proviso(item.sentence)):
        return "the words around it may restrict it"
    return ""


def subjects(chain: Chain) -> set[str]:
    """The capitals that a statement may define or restrict, if it does not hold as it stands."""
    sides = chain.sides[:1] if chain.signs[0] in JUDGED else chain.sides
    letters = [part for side in sides for node in side.readings[:1] for part in node.walk()]
    return {
        p.text for p in letters if p.kind == "letter" and p.text.isupper() and p.children[2].kind == "none"
    }


def _has_a_proviso(sentence: str) -> bool:
    return any(
        set(re.findall(r"[a-z]{2,}", clause.lower())) - {*EMPTY} and not families_in(clause, True)
        for clause in PROVISO.findall(sentence)
    )
