"""Times naive Bayes against scikit-learn, once the formulas are derived."""

import time
from functools import partial

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import symstat as ss

CLASSES = 3


def seconds(*calls, runs):
    """The least CPU time of each, taken in turns."""

    def timed(call):
        start = time.process_time()
        call()
        return time.process_time() - start

    return np.min([[*map(timed, calls)] for _ in range(runs)], axis=0)


def cases(rows):
    """A name, the features, the classes, the peer, and the options that make the two models the same."""
    rng = np.random.default_rng(0)
    y = rng.integers(CLASSES, size=rows)
    gaussian = partial(GaussianNB, var_smoothing=0)
    for width in (4, 20):
        yield f"{width} normal", rng.normal(y[:, None], 3, (rows, width)), y, gaussian
    codes = rng.binomial(4, (y[:, None] + 1) / 5, (rows, 4))
    yield "4 coded", codes, y, CategoricalNB
    words = np.array(["north", "east", "south", "west", "centre"], dtype=object)
    yield "4 of words", words[codes], words[y], lambda: make_pipeline(OrdinalEncoder(), CategoricalNB())


def compare(name, x, y, peer, runs):
    frame = pd.DataFrame(x).add_prefix("x")
    # scikit-learn gets the bare array, on which it is quickest; symstat gets the columns by name.
    columns = {column: frame[column].to_numpy() for column in frame}
    coded = [*columns] if x.dtype.kind == "i" else []
    shares = dict(zip(*np.unique(y, return_counts=True), strict=True))
    train = partial(ss.naive_bayes, columns | {"y": y}, "y", categorical=coded)
    ours, theirs = train(prior={label: count / len(y) for label, count in shares.items()}), peer().fit(x, y)
    np.testing.assert_allclose(ours.predict_proba(columns), theirs.predict_proba(x), rtol=1e-8)
    times = seconds(
        train,
        lambda: peer().fit(x, y),
        lambda: ours.predict_proba(columns),
        lambda: theirs.predict_proba(x),
        runs=runs,
    )
    pairs = (f"{1e3 * a:9.2f}{1e3 * b:9.2f}{b / a:6.1f}x" for a, b in times.reshape(2, 2))
    print(f"{len(y):<9}{name:12}", *pairs)


def main():
    print(f"{'rows':9}{'features':12}", *(f"{task:>9}{'peer, ms':>9}{'':7}" for task in ("train", "predict")))
    for rows, runs in ((10**3, 200), (10**6, 3)):
        for case in cases(rows):
            compare(*case, runs)


if __name__ == "__main__":
    main()
