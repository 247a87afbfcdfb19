"""Blocks of draws as the bytes of a file."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import chain

import numpy as np

from symstat.core.errors import DataError
from symstat.numeric.floats import Array


def written(blocks: Iterator[Array], count: int, subject: str, suffix: str) -> Iterator[bytes]:
    first = next(blocks)  # before any output, so that a refusal leaves none
    blocks = chain([first], blocks)
    if suffix == ".npy":
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, {"descr": first.dtype.str, "fortran_order": False, "shape": (count, *first.shape[1:])}
        )
        yield header.getvalue()
        for block in blocks:
            if not np.can_cast(block.dtype, first.dtype):
                raise DataError("a draw is too large for a 64-bit integer; write text instead")
            yield block.astype(first.dtype, copy=False).tobytes()
    elif suffix == ".json":
        yield f'{{"of": {json.dumps(subject)}, "draws": ['.encode()
        for i, block in enumerate(blocks):
            if not np.isfinite(block).all():
                raise DataError("a draw is too large for a float, and JSON has no infinity")
            yield f"{', ' if i else ''}{json.dumps(block.tolist())[1:-1]}".encode()
        yield b"]}\n"
    else:
        if first.ndim > 1 or suffix == ".csv":
            line = io.StringIO()
            csv.writer(line, lineterminator="\n").writerow(members(subject) if first.ndim > 1 else [subject])
            yield line.getvalue().encode()
        yield from map(_lines, blocks)


def _lines(block: Array) -> bytes:
    """The fewest digits that read back as the same numbers."""
    line = ",".join(["%r"] * block[0].size) + "\n"
    lines = line * len(block) % tuple(block.ravel().tolist())
    return lines.replace(".0\n", "\n").replace(".0,", ",").encode()


def members(subject: str) -> list[str]:
    """Those of a tuple such as "(X, max(X, Y)) | X > 0", as they were typed."""
    members, depth = [""], 0
    for character in subject.strip()[1:]:
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            break
        if character == "," and not depth:
            members.append("")
        else:
            members[-1] += character
    return [member.strip() for member in members]
