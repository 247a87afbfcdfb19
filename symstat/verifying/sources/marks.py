"""What stands in for the parts of a text that were taken out. Line breaks always stay."""

import re
from collections.abc import Callable

GAP = "\0"
"""Nothing, except that its line is not blank: a blank line would end a formula."""
CODE = "\ufffc"
"""Code within a line. In a formula it stands for a computed value, so the formula cannot be read."""
BOOKMARK = re.compile("\1(\\d+)\2")
"""The place of passages that were set aside: a directive, or those of another file."""
RESERVED = re.compile("[\0\1\2]")

Comment = Callable[[str, int], str]
"""From the words of a comment and their line, to the mark that takes its place."""


def bookmark(number: int) -> str:
    return f"\1{number}\2"


def gap(text: str) -> str:
    return GAP + f"\n{GAP}" * text.count("\n")


def unmarked(text: str) -> str:
    return BOOKMARK.sub(" ", text).replace(GAP, " ")
