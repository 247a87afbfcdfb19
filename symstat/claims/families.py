"""The names that books give to the families, and what each may mean."""

import re
from dataclasses import dataclass

from symstat.notation.syntax import Node


@dataclass(frozen=True)
class Name:
    short: str
    """How it is written in a formula. Case matters only for a single letter."""
    prose: str
    """A pattern for its name in a sentence."""
    readings: tuple[str, ...]
    """In the notation. The arguments are numbered, and {x} is the variable."""
    hints: tuple[str, ...] = ()
    """For each reading, a pattern for words that point to it."""


def _plain(family: str, count: int, short: str = "", prose: str = "") -> tuple[str, Name]:
    reading = f"{family}({', '.join(f'{{{i}}}' for i in range(count))})"
    return family, Name(f"{family} {short}", prose or family, (reading,))


def _shape_and_scale(family: str, short: str = "") -> tuple[str, Name]:
    readings = (f"{family}(shape={{0}}, scale={{1}})", f"{family}(scale={{0}}, shape={{1}})")
    return family, Name(f"{family} {short}", family, readings)


NAMES = {
    "LogNormal": Name(
        "LogNormal LN LogN Lognorm",
        "log-? ?normal|对数正态",
        ("LogNormal({0}, {1})", "LogNormal({0}, sqrt({1}))"),
    ),
    "InverseGamma": Name(
        "InverseGamma InvGamma InvGam",
        "inverse.gamma",
        ("InverseGamma({0}, {1})", "InverseGamma({0}, 1/{1})"),
    ),
    "NegativeBinomial": Name(
        "NegativeBinomial NegBin NB NBin NBinom NegBinom",
        "negative.binomial|负二项",
        (
            "NegativeBinomial({0}, {1})",
            "pmf(binomial({x} - 1, {0} - 1)*{1}^{0}*(1 - {1})^({x} - {0}), {x} >= {0})",
            "NegativeBinomial({0}, 1 - {1})",
        ),
    ),
    "Hypergeometric": Name(
        "Hypergeometric HG HGeom Hyp Hyper HyperGeom H",
        "hypergeometric|超几何",
        (
            "Hypergeometric({0}, {1}, {2})",
            "Hypergeometric({2}, {1}, {0})",
            "Hypergeometric({0} + {1}, {0}, {2})",
        ),
    ),
    "Normal": Name(
        "Normal N Norm Gaussian",
        "normal(?!i[sz])|gaussian(?! integral)|正态|高斯",
        ("N({0}, {1})", "Normal(mean={0}, sd={1})"),
    ),
    "Uniform": Name(
        "Uniform U Unif Uni",
        "uniform(?!ly)|均匀",
        ("Uniform({0}, {1})", "DiscreteUniform({0}, {1})"),
        ("continuous", "discrete|integers|离散"),
    ),
    "Exponential": Name(
        "Exponential Exp Expo Expon E",
        "exponential(?! (function|series|family))|指数分布",
        ("Exponential(rate={0})", "Exponential(scale={0})"),
        ("rate", "scale"),
    ),
    "Gamma": Name(
        "Gamma Gam Ga",
        "gamma(?! (function|integral))|伽[马玛]分布",
        ("Gamma(shape={0}, rate={1})", "Gamma(shape={0}, scale={1})"),
        ("rate", "scale"),
    ),
    "Geometric": Name(
        "Geometric Geom Geo Ge G",
        "geometric(?! (series|sum|mean))|几何分布",
        ("Geometric({0})", "NegativeBinomial(1, {0})"),
    ),
    "Wald": Name(
        "Wald", "wald.distribution", ("InverseGaussian({0}, {1})", "InverseGaussian({1}/{0}, {1}^2)")
    ),
    "B": Name("B", "$^", ("Binomial({0}, {1})", "Beta({0}, {1})", "Bernoulli({0})")),
} | dict(
    [
        _plain("Binomial", 2, "Bin Binom Bi b", "binomial(?! (theorem|coefficient|formula))|二项分布"),
        _plain("Bernoulli", 1, "Bern Ber", "bernoulli(?! trial)|两点分布"),
        _plain("Poisson", 1, "Poiss Pois Poi Po P pi", "poisson|[泊柏]松"),
        _plain("Beta", 2, "Bet Be", "beta(?! (function|integral))"),
        _plain("ChiSquared", 1, "chi chisq", "chi-? ?square|卡方"),
        _plain("StudentT", 1, "t T", "student"),
        _plain("F", 2, prose="F.distribution"),
        _plain("Laplace", 2, "Lap", "laplace.distribution"),
        _plain("DiscreteUniform", 2, "DU DUnif", "$^"),
        *(
            _plain(family, 2)
            for family in (
                "Cauchy",
                "Gumbel",
                "BetaPrime",
                "Kumaraswamy",
                "InverseGaussian",
                "Nakagami",
                "Logistic",
            )
        ),
        *(_plain(family, 1) for family in ("Rayleigh", "Maxwell", "HalfNormal", "Zipf", "Levy")),
        _plain("BetaBinomial", 3, "BetBin"),
        _shape_and_scale("Weibull", "Wei Weib"),
        _shape_and_scale("Pareto", "Par"),
        *map(_shape_and_scale, ("Frechet", "Lomax", "LogLogistic", "Gompertz")),
    ]
)
BY_SHORT_NAME = {
    word.lower() if word[1:] else word: key for key, name in NAMES.items() for word in name.short.split()
}
IN_PROSE = re.compile("|".join(f"(?P<{key}>{name.prose})" for key, name in NAMES.items()), re.IGNORECASE)
A_LAW = re.compile(
    r"\S*(\s+t)?[\s-]+(distribut(?!ion function)|law|random var|variable|r\.v|case)", re.IGNORECASE
)


@dataclass(frozen=True)
class Written:
    """A family and its arguments, as in Gam(a, b), t_n or ln N(m, s^2)."""

    key: str
    arguments: tuple[Node, ...]

    @property
    def has_a_square(self) -> bool:
        """Whether the last argument is written as one, which settles that it is a variance."""
        last = self.arguments[-1]
        power = (
            last.children[1]
            if last.kind in ("letter", "power") and last.children[-1].kind != "group"
            else last
        )
        return self.key in ("Normal", "LogNormal") and power is not last and power.text == "2"

    @property
    def readings(self) -> tuple[str, ...]:
        if any(argument.kind == "comparison" for argument in self.arguments):
            return (f"{self.key}({', '.join(f'{{{i}}}' for i in range(len(self.arguments)))})",)
        if self.has_a_square:
            return ("Normal(mean={0}, sd={1})" if self.key == "Normal" else "LogNormal({0}, {1})",)
        return tuple(
            r for r in NAMES[self.key].readings if len(set(re.findall(r"\{\d\}", r))) == len(self.arguments)
        )


def written_law(node: Node) -> Written | None:
    if node.kind == "call" and node.text == "log":
        inner = next(
            (law for part in node.walk() if part.kind == "letter" and (law := written_law(part))), None
        )
        return Written("LogNormal", inner.arguments) if inner and inner.key == "Normal" else None
    name, arguments = node.text.removeprefix("cal_"), node.children
    if node.kind == "product" and len(node.children) == 3 and node.children[2].kind == "group":
        name, arguments = node.children[0].text.removeprefix("cal_"), node.children[2].children
    elif node.kind == "letter":
        below, above, tail = node.children
        listed = tail if tail.kind == "group" else below
        arguments = listed.children if listed.kind == "group" else (listed,)
        if above.text != ("2" if name == "chi" else "") or listed.kind == "none":
            return None
    elif node.kind != "call":
        return None
    key = BY_SHORT_NAME.get(name.lower() if name[1:] else name)
    return law if key and arguments and (law := Written(key, arguments)).readings else None


def families_in(prose: str, is_a_heading: bool) -> list[str]:
    """In a sentence, "gamma" alone may be a function or a letter."""
    found = (match for match in IN_PROSE.finditer(prose) if match.group())
    return [
        str(m.lastgroup)
        for m in found
        if is_a_heading or not m.group().isascii() or A_LAW.match(prose, m.end())
    ]
