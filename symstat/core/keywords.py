"""A symbol is passed to a Python function by its name, with `_` added to one such as lambda."""

from keyword import iskeyword


def keyword_for(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def name_of(word: str) -> str:
    return word[:-1] if word.endswith("_") and iskeyword(word[:-1]) else word
