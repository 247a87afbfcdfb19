"""Drawing from the model itself: each variable given its parents, and then the subject."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import sympy as sp
from numpy.random import Generator

from symstat import worker
from symstat.core.build import INDEX, components
from symstat.core.codec import decode
from symstat.core.errors import ModelError
from symstat.core.keywords import keyword_for, name_of
from symstat.core.law import Law
from symstat.core.nodes import Observation, Statistic, declared, random_variables
from symstat.core.recipe import Ingredient, Recipe
from symstat.core.text import text
from symstat.numeric.floats import Array, Columns, floats
from symstat.sampling.arguments import Signature, Values, keywords_in, number, taken_by
from symstat.sampling.base import BLOCK, RAREST, Sampler, Target, compiled
from symstat.sampling.statistics import value_of

MOST_OBSERVATIONS = 2**18
"""How many are held at once, unless one sample has more."""
LARGEST_SAMPLE = 10**7


class Ancestral(Sampler):
    """It serves tuples, and subjects whose own law has no closed form. A condition rejects draws."""

    method = "ancestral"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        (encoded,) = worker.stream("recipe", target.given, target.of, timeout=target.timeout)
        self.recipe: Recipe = decode(encoded)
        recipe = self.recipe
        self.laws = {
            item.variable: compiled(target.another(target.given, item.subject)) for item in recipe.ingredients
        }
        about = sp.Tuple(recipe.subject, recipe.condition)
        # A sample's bare name, outside any statistic, is one observation.
        whole = {declared(v) for part in about.atoms(Statistic, Observation) for v in random_variables(part)}
        self.samples = [i for i in recipe.ingredients if i.law.size is not None and i.variable in whole]
        self.singles = [item for item in recipe.ingredients if item not in self.samples]
        self.discrete = {item.variable for item in recipe.ingredients if item.law.discrete}
        needed = keywords_in(about) - ({INDEX.name} if about.has(Statistic) else set())
        needed |= keywords_in(*recipe.pinned.values(), *(o.index for o in about.atoms(Observation)))
        needed |= keywords_in(*(item.law.count for item in self.samples))
        for item in recipe.ingredients:
            needed |= set(self.laws[item.variable].parameters) - set(item.inputs)
        self.signature = Signature(needed, recipe.assumptions, map(keyword_for, recipe.names))

    def observations(self, values: Values) -> float:
        """How many one draw takes. A sample of random size counts as one."""
        sizes = (item.law.count for item in self.samples if not random_variables(item.law.count))
        return max(1, sum(number(size, values) for size in sizes))

    def blocks(self, count: int, rng: Generator, values: Values) -> Iterator[Array]:
        constants = {name_of(word): np.float64(value) for word, value in values.items()}
        constants |= {v.name: np.float64(number(value, values)) for v, value in self.recipe.pinned.items()}
        tried = kept = 0
        while kept < count:
            if tried * RAREST > kept + 1:
                raise ModelError(f"the condition {text(self.recipe.condition)} is too rare to draw under")
            rows = min(BLOCK, (count - kept) * (tried + 1) // (kept + 1) + 1)
            yield (block := self._block(rows, rng, values, constants))
            tried, kept = tried + rows, kept + len(block)

    def _block(self, rows: int, rng: Generator, values: Values, constants: Columns) -> Array:
        """Each column has a row for each draw, and a sample's has its observations along that row."""
        recipe, columns = self.recipe, dict(constants)
        for item in self.singles:
            columns[item.variable.name] = self._drawn(item, (rows, 1), rng, values, columns)
        joint, sides = isinstance(recipe.subject, sp.Tuple), components(recipe.subject)
        found, kept = np.empty((rows, len(sides))), np.empty(rows, bool)
        for chosen, lengths in self._batches(rows, columns):
            local = {name: column[chosen] if column.ndim else column for name, column in columns.items()}
            for item, length in zip(self.samples, lengths, strict=True):
                local[item.variable.name] = self._drawn(item, (len(chosen), length), rng, values, local)
            kept[chosen, None] = value_of(recipe.condition, local, self.discrete)
            for i, side in enumerate(sides):
                found[chosen, i : i + 1] = value_of(side, local, self.discrete)
        found = found[kept] if joint else found[kept, 0]
        if not (np.abs(found) < (2**53 if recipe.whole else np.inf)).all():
            raise ModelError(f"in some draws, {self.target.of} has no real value that a float can hold")
        return found.astype(np.int64) if recipe.whole else found

    def _batches(self, rows: int, columns: Columns) -> Iterator[tuple[Array, list[int]]]:
        """Rows whose samples have the same sizes, and those sizes."""
        if not self.samples:
            yield np.arange(rows), []
            return
        sizes = np.hstack([np.broadcast_to(floats(i.law.count, columns), (rows, 1)) for i in self.samples])
        if not sizes.max() <= LARGEST_SAMPLE:
            raise ModelError(f"a sample of more than {LARGEST_SAMPLE:,} observations is too large to draw")
        order = np.lexsort(sizes.T)
        for group in np.split(order, 1 + np.flatnonzero(np.diff(sizes[order], axis=0).any(axis=1))):
            lengths = [round(size) for size in sizes[group[0]]]
            step = max(MOST_OBSERVATIONS // (sum(lengths) + 1), 1)
            yield from ((group[start : start + step], lengths) for start in range(0, len(group), step))

    def _drawn(
        self, item: Ingredient, shape: tuple[int, int], rng: Generator, values: Values, columns: Columns
    ) -> Array:
        law, columns = self.laws[item.variable], {**columns, INDEX.name: np.arange(1.0, shape[1] + 1)}
        inputs = {word: columns[source.name] for word, source in item.inputs.items()}
        x = np.asarray(law.sample(shape, rng=rng, **taken_by(law, values | inputs)), float)
        return _off_the_ends(x, item.law, columns) if item.law.continuous else x


def _off_the_ends(x: Array, law: Law, columns: Columns) -> Array:
    """A draw may round onto an end of its range, where its children would have no law."""
    lo = reduce(np.fmin, (floats(part.lo, columns) for part in law.parts))
    hi = reduce(np.fmax, (floats(part.hi, columns) for part in law.parts))
    return np.where(x == lo, np.nextafter(lo, hi), np.where(x == hi, np.nextafter(hi, lo), x))
