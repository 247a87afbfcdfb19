"""The catalogue of sentences."""

import tomllib
from pathlib import Path

SECTIONS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
WORDING = {key: sentence for section in SECTIONS.values() for key, sentence in section.items()}
