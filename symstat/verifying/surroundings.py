"""A document's statements, each with what the sentences around it say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from symstat.claims.families import IN_PROSE, families_in
from symstat.core.errors import NotationError
from symstat.notation.latex.statements import Statement, statements
from symstat.notation.syntax import Node
from symstat.verifying.sources import Passage

INDEPENDENCE = re.compile(r"independ|indépend|unabhängig|i\.?i\.?d|独立|sample|样本", re.IGNORECASE)
GOING_ON = re.compile(r"\s*([^\sA-Z*#]|Here|Th(is|ese) (is|are|holds?)|Where|Assume\b|Valid|Note)")
REFERRING = re.compile(
    r"(^\W*|[^设令记以用\x00-\xff]|[,;]|\b(of|for|that|to|on|about|from|variable|since|because|if|when|then|as|so"
    r"|thus|hence|with|and|or|von|für|de|pour))\s*$",
    re.IGNORECASE,
)
"""What stands before a variable that is only being mentioned, and not given a meaning."""
DESCRIBING = re.compile(
    rf"\s+(is|be|has|follows)\s+(\w+\s+){{0,2}}($|({IN_PROSE.pattern})[\w\s]{{0,30}}\b(with|on|over)\b)",
    re.IGNORECASE,
)
"""What follows a variable that may be getting a new law."""
ARBITRARY = re.compile(
    r"(\b(any|all|every|arbitrary)\s+(two\s+|three\s+)?(random\s+variables?|r\.v\.?s?\.?)|任意的?(两个)?随机变量)"
    r"([\s,:，：与和有]|and|any|all|constants?|we\s+have)*$",
    re.IGNORECASE,
)
"""The words of a sentence about variables with no model, whatever their letters stood for before."""
SHIFTS = re.compile(
    r"\b(example|exercise|problem|beispiel|aufgabe|exemple|ejemplo)\W{0,3}[\d.:*}]|例\s*\d|例题|习题|后验"
    r"|\b(m(in|ax)imum of|posterior|truncat|censor|conditional|instead|another|combined|single)",
    re.IGNORECASE,
)
"""Words after which the same letter may stand for another variable."""
ASPECTS = re.compile(
    r"mean|varian|moment|expect|propert|proof|entrop|function|densit|median|mode|skew|kurt|deriv|期望|方差|矩|性质|证明",
    re.IGNORECASE,
)
"""Words of a heading that goes on with the same law."""
CAPITALS = re.compile(r"\s*[A-Z]\s*(,\s*[A-Z]\s*)*")
FULL_STOP = re.compile(r"[.!?]\s|[。！？]|\n\s*\n(?=\s*\S)")
REMEMBERED = 4
"""How many earlier paragraphs' conditions may still be in force."""
Conditions = tuple[tuple[Node, str], ...]
"""Each with its source."""


@dataclass
class Paragraph:
    """What stands between two displays."""

    prose: str = ""
    conditions: Conditions = ()
    variables: tuple[str, ...] = ()
    """The capitals that stand alone in it."""
    opening: int | None = None
    """How many of the conditions are in its first sentences, which go on from the display before."""


@dataclass
class Item:
    passage: Passage
    statement: Statement | None = None
    """None for a directive, a heading, or a formula that is not judged."""
    problem: str = ""
    before: Paragraph = field(default_factory=Paragraph)
    after: Paragraph = field(default_factory=Paragraph)
    earlier: tuple[Conditions, ...] = ()
    families: tuple[str, ...] = ()
    """Those that the prose has named since the item before."""
    introduced: tuple[str, ...] = ()
    """The variables to which the prose has given a meaning since the item before."""
    freed: tuple[str, ...] = ()
    """Those that its own sentence calls arbitrary."""
    shifted: bool = False
    """Whether the text has gone on to another subject since the item before."""
    sentence: str = ""
    """The words of its own sentence that come before it."""
    independent: bool = False
    """Whether the section has spoken of independence or of a sample."""
    chain: tuple[Node, ...] = ()
    """The sides of the display that this one goes on from."""

    @property
    def nearby(self) -> list[Conditions]:
        """Those of the sentences that lead up to it, and of one that goes on from it."""
        goes_on = self.passage.kind == "inline" or GOING_ON.match(self.after.prose)
        groups = (self.before.conditions, self.after.conditions[: self.after.opening] if goes_on else ())
        return [group for group in dict.fromkeys(groups) if group]


def items_of(passages: Sequence[Passage]) -> list[Item]:
    found, paragraph, earlier, families = list[Item](), Paragraph(), list[Conditions](), list[str]()
    last: Item | None = None
    freed = list[str]()
    independent, shifted, introduced, sentence = False, False, list[str](), ""
    for passage, following in zip_longest(passages, passages[1:]):
        if passage.kind in ("prose", "heading"):
            independent = bool(INDEPENDENCE.search(passage.text)) or (independent and passage.kind == "prose")
            families += families_in(passage.text, passage.kind == "heading")
            shifted |= bool(SHIFTS.search(passage.text))
            shifted |= passage.kind == "heading" and not (families or ASPECTS.search(passage.text))
        if passage.kind == "prose":
            if paragraph.opening is None and re.search(r"\S\s*\n\s*\n", paragraph.prose[-1:] + passage.text):
                paragraph.opening = len(paragraph.conditions)
            paragraph.prose += passage.text
            sentence = FULL_STOP.split(sentence[-500:] + passage.text)[-1]
            continue
        if passage.kind == "inline" and re.fullmatch("[A-Z]", name := passage.text.strip()):
            paragraph.variables += (name,)
            described = following and following.kind == "prose" and DESCRIBING.match(following.text)
            introduced += [name] * bool(described or not REFERRING.search(sentence))
        if not ARBITRARY.search(sentence):
            freed = []
        elif passage.kind == "inline" and CAPITALS.fullmatch(passage.text):
            freed += re.findall("[A-Z]", passage.text)
        before = paragraph
        if passage.kind in ("display", "heading"):
            paragraph = Paragraph()
        for item in _read(passage, before):
            item = replace(
                item,
                before=before,
                after=paragraph,
                earlier=tuple(earlier[::-1]),
                families=tuple(families),
                introduced=tuple(introduced),
                freed=tuple(freed),
                shifted=shifted,
                sentence=sentence,
                independent=independent,
            )
            if item.statement and passage.kind == "display":
                item = last = _continued(item, last)
            found.append(item)
            families, introduced, shifted = [], [], False
        if passage.kind == "heading" or re.search(r"\.\s*(\\end\{\w+\*?\}\s*)*$", passage.text[-80:]):
            sentence = ""
        if passage.kind == "heading":
            earlier, last = [], None
        elif passage.kind == "display" and before.conditions:
            earlier = [*earlier, before.conditions][-REMEMBERED:]
    return found


def _read(passage: Passage, paragraph: Paragraph) -> Iterator[Item]:
    if passage.kind not in ("display", "inline"):
        yield Item(passage, problem="silenced by a comment" * (passage.kind == "silenced"))
        return
    try:
        found = statements(passage.text)
    except NotationError as error:
        yield Item(passage, problem=f"unreadable: {error.problem}")
        return
    for statement in found:
        chain = statement.chain
        letters = (
            [part.text for part in chain.condition.walk() if part.kind == "letter"] if chain.condition else []
        )
        if (
            passage.kind == "inline"
            and chain.condition
            and letters
            and not any(name in "XYZUVWT" for name in letters)
        ):
            paragraph.conditions += tuple(
                (node, " ".join(passage.text.split())) for node in (chain.condition, *statement.conditions)
            )
        elif chain.signs and not re.match(r"\s*\\text\{\w+\}\s*=", passage.text):
            yield Item(passage, statement)
        elif passage.kind == "display":
            yield Item(passage, problem="not a claim: notation")


def _continued(item: Item, last: Item | None) -> Item:
    """A display that begins with its sign goes on from the one before."""
    assert item.statement
    chain = item.statement.chain
    if chain.sides[0].start != chain.sides[0].end or not last or not last.statement:
        return item
    *before, end = last.statement.chain.sides
    sides = (replace(end, start=0, end=0), *chain.sides[1:])
    statement = replace(
        item.statement,
        chain=replace(chain, sides=sides),
        conditions=[*last.statement.conditions, *item.statement.conditions],
    )
    return replace(
        item,
        before=item.before
        if item.before.conditions
        else replace(item.before, conditions=last.before.conditions),
        statement=statement,
        chain=(*last.chain, *(side.readings[0] for side in before if side.readings))[:1] or end.readings[:1],
    )
