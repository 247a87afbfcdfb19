"""Each language has every sentence, and writes formulas as its textbooks do."""

import re

import pytest

from symstat.core.wording import ENGLISH, LANGUAGES, sections

TRANSLATED = [lang for lang in LANGUAGES if lang != ENGLISH]


def pieces(sentence):
    """Its arguments and its fixed mathematics."""
    return sorted(set(re.findall(r"\{\w+\}|`.*?`", sentence)))


@pytest.mark.parametrize("lang", TRANSLATED)
def test_each_sentence_has_a_translation_with_the_same_arguments(lang):
    english, translated, faults = sections(ENGLISH), sections(lang), []
    for name in sorted(english | translated):
        sources, own = english.get(name, {}), translated.get(name, {})
        file = f"symstat/core/sentences/{lang}/{name}.toml"
        faults += [f'{file}: remove "{key}", which the English file lacks' for key in own.keys() - sources]
        for key, source in sources.items():
            if key not in own:
                faults.append(f'{file}: add a translation of "{key}" = "{source}"')
            elif pieces(own[key]) != pieces(source):
                faults.append(f'{file}: "{key}" has {pieces(own[key])}, but in English {pieces(source)}')
    if faults:
        pytest.fail("\n".join(["See docs/languages.md.", *faults]), pytrace=False)


def test_no_key_is_in_two_files():
    keys = [key for section in sections(ENGLISH).values() for key in section]
    assert [key for key in set(keys) if keys.count(key) > 1] == []
