"""Short tables of words, written as text."""


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def by_spelling(table: str) -> dict[str, str]:
    """Each line has a meaning, and then its spellings."""
    return {other: name for name, *others in map(str.split, table.strip().splitlines()) for other in others}
