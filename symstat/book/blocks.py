"""What a fenced `symstat` block asks for."""

import re
import shlex
from dataclasses import dataclass

from symstat.book.problems import Fault, Problem

COMMANDS = ("classify", "describe", "fit", "overbook", "plot", "regress", "sample", "test")
OPTIONS = ("result",)
_COMMAND = re.compile(rf"(?:{'|'.join(COMMANDS)})(?:$|\s+(?![\s~=<>,]|(?:un)?known|integer|events))")
"""A model may begin with a variable that has a command's name."""


@dataclass(frozen=True)
class Block:
    """A command, or else a model with any questions."""

    file: str
    line: int
    """Of the command, or of the model, which may be in an earlier block."""
    fence: int
    brief: bool
    """Whether only the answers are shown."""
    command: tuple[str, ...] = ()
    model: str = ""
    questions: tuple[tuple[int, str], ...] = ()
    """Each with its line."""


def read_block(options: list[str], content: str, file: str, fence: int, earlier: Block | None) -> Block:
    """`earlier` is the last block on the page that has a model."""
    if unknown := [option for option in options if option not in OPTIONS]:
        raise Fault(Problem(file, fence, f"a block has no option {unknown[0]!r}: there is only result"))
    lines = [(number, line.strip()) for number, line in enumerate(content.split("\n"), fence + 1)]
    if not (filled := [(number, line) for number, line in lines if line]):
        raise Fault(Problem(file, fence, "this block is empty: give a model and questions, or a command"))
    start, first = filled[0]
    if first.startswith("symstat "):
        problem = (
            "leave out the word symstat; for a derivation, give the model and then each question after ?"
        )
        raise Fault(Problem(file, start, problem))
    if _COMMAND.match(first):
        if "\n" in (command := re.sub(r"\\\n", " ", content.strip())):
            raise Fault(Problem(file, start, "a block holds one command; end a line with \\ to continue it"))
        try:
            return Block(file, start, fence, "result" in options, command=tuple(shlex.split(command)))
        except ValueError as error:
            raise Fault(Problem(file, start, f"cannot read this command: {str(error).lower()}")) from None
    questions = tuple((number, line[1:].strip()) for number, line in filled if line.startswith("?"))
    statements = [number for number, line in filled if not line.startswith("?")]
    if questions and (late := [number for number in statements if number > questions[0][0]]):
        raise Fault(Problem(file, late[0], "the model comes first, and each question has a ? before it"))
    if statements:
        model = "\n".join(line for number, line in lines if start <= number <= statements[-1])
    else:
        start, model = (earlier.line, earlier.model) if earlier else (start, "")
    return Block(file, start, fence, "result" in options, model=model, questions=questions)
