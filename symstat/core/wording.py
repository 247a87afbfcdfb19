"""The catalogue of sentences. Braces hold a message's arguments, and backticks hold fixed mathematics."""

import tomllib
from pathlib import Path

SECTIONS: dict[str, dict[str, str]] = {
    file.stem: tomllib.loads(file.read_text("utf-8"))
    for file in Path(__file__).with_name("sentences").glob("*.toml")
}
WORDING = {key: sentence for section in SECTIONS.values() for key, sentence in section.items()}
