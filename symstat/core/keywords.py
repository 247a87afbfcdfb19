"""A symbol is passed to a Python function by its name, with `_` added to one such as lambda."""

import unicodedata
from keyword import iskeyword


def keyword_for(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def name_of(word: str) -> str:
    return word[:-1] if word.endswith("_") and iskeyword(word[:-1]) else word


def in_latin(name: str) -> str:
    """A Greek letter by its name, so that λ and lambda are one symbol."""
    if name.isascii():
        return name
    spelt = unicodedata.name(name[0], "").split(" ")[-1].replace("LAMDA", "LAMBDA")
    return (spelt.lower() if name[0].islower() else spelt.title()) + name[1:]
