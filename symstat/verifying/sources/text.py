"""Searches that keep the time linear, however many delimiters are left open."""

import re
from bisect import bisect_left
from functools import cached_property

UNESCAPED = r"(?<!\\)(?:\\\\)*"
BLANK_LINE = r"\n[ \t>]*\n"
_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)


class Text:
    def __init__(self, content: str) -> None:
        self.content = content
        self._found: dict[str, tuple[int, re.Match[str] | None]] = {}

    def next(self, pattern: str, start: int) -> re.Match[str] | None:
        """The first match from `start` on. The stretch up to it is not searched again."""
        since, found = self._found.get(pattern, (start + 1, None))
        if since > start or (found and found.start() < start):
            found = re.compile(pattern).search(self.content, start)
            self._found[pattern] = start, found
        return found

    def before(self, offset: int, pattern: str, start: int) -> bool:
        """Whether the pattern occurs between `start` and `offset`."""
        return bool((found := self.next(pattern, start)) and found.end() <= offset)

    def line(self, offset: int) -> int:
        return bisect_left(self._breaks, offset) + 1

    def start_of_line(self, offset: int) -> int:
        return self._breaks[line - 2] + 1 if (line := self.line(offset)) > 1 else 0

    def closing(self, brace: int) -> int | None:
        """The offset of the brace that closes the one at this offset."""
        return self._pairs.get(brace)

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.content)]

    @cached_property
    def _pairs(self) -> dict[int, int]:
        pairs, opened = {}, []
        for found in _BRACES.finditer(self.content):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                pairs[opened.pop()] = found.start()
        return pairs
