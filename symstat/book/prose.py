"""The verdicts on the formulas in a page's prose."""

from symstat.book.pages import Page
from symstat.verifying.document import verdicts
from symstat.verifying.sources import Passage, passages


def judge_prose(page: Page, timeout: float) -> list[tuple[int, str, str, str]]:
    """The line, the status, the reason and the claim of each. A block's model holds from where it stands."""
    found, file = passages(page.source.path), str(page.source.path)
    for block in page.blocks:
        if block.model:
            place = next((i for i, passage in enumerate(found) if passage.line > block.fence), len(found))
            found.insert(place, Passage("directive", block.model, file, block.fence))
    return [(v.line or 1, v.status, v.reason, v.source) for v in verdicts(found, None, timeout)]
