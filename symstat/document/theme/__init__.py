"""The look of the web pages and the PDF."""

from pathlib import Path


def asset(name: str) -> bytes:
    return Path(__file__).with_name(name).read_bytes()
