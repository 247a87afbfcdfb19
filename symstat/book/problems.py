"""What is wrong with a book, and where."""

from dataclasses import dataclass

from symstat.core.errors import NoClosedForm, SymstatError, TimeLimit

WARNING, WRONG, BAD_INPUT, UNSOLVED = "warning", "wrong", "bad input", "unsolved"


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    message: str
    kind: str = BAD_INPUT
    """All but a warning stop the build."""

    @classmethod
    def of(cls, error: SymstatError, file: str, line: int) -> "Problem":
        return cls(
            file, line, str(error), UNSOLVED if isinstance(error, NoClosedForm | TimeLimit) else BAD_INPUT
        )

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {'warning: ' * (self.kind == WARNING)}{self.message}"


class Fault(SymstatError):
    """A problem that ends the work on one block or page."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
