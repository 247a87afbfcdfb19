"""Numbers as results take them and give them."""

import math
from numbers import Real
from typing import Any

import numpy as np

from symstat.core.errors import DataError


def finite(value: float | None) -> float | None:
    """JSON has no infinity and no NaN."""
    return value if value is not None and math.isfinite(value) else None


def plain(values: Any) -> Any:
    """An array as it is, and a single number as a float."""
    return values if np.ndim(values) else float(values)


def confidence_level(level: Any) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise DataError(f"the level must lie between 0 and 1, such as 0.95; not {level!r}")
    return float(level)
