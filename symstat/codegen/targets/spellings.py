"""What the primitives are called on arrays, on Python's floats and in numba's loops."""

from symstat.codegen.targets.shared import ELEMENTARY
from symstat.core.listing import words

ITERATIVE = words("gammainc gammaincc gammaincinv gammainccinv betaincinv betainccinv")
SPECIAL = {name: name for name in ITERATIVE | words("erf erfc erfi erfinv erfcinv ndtr log_ndtr ndtri gamma")}
SPECIAL |= {"besseli": "iv", "besselj": "jv", "besselk": "kv", "Ei": "expi"}
BUILT_IN = {name: name for name in ("abs", "min", "max")}

ARRAYS = {name: f"np.{name}" for name in (*ELEMENTARY, "sign", "mod")}
ARRAYS |= {"min": "np.minimum", "max": "np.maximum", "zeta": "special.zeta", "polygamma": "special.polygamma"}
ARRAYS |= {name: f"special.{spelt}" for name, spelt in SPECIAL.items()}
ARRAYS |= {
    name: name for name in ("exponent", "ldexp", "product_error", "beta_tail", "beta_rest", "LambertW")
}

FLOATS = {name: f"scalar.{spelt}" for name, spelt in SPECIAL.items()}
FLOATS |= {name: f"math.{name}" for name in ELEMENTARY} | BUILT_IN
FLOATS |= {name: f"float_{name}" for name in ("beta_tail", "beta_rest", "stirling_error", "deviance")}

COMPILED = {name: f"math.{name}" for name in ("sqrt", "gamma", "atan", "atan2", "tan", "sin", "cos")}
COMPILED |= {name: f"inline_{name}" for name in ("exp", "expm1", "log", "log1p", "pow")}
COMPILED |= {"floor": "np.floor"} | BUILT_IN
EXACT = {"pow": "math.pow", "exp": "math.exp"}
"""For the masses of a discrete law, which fill only a short table."""

CHEAP = {*COMPILED, "deviance", "stirling_error", "log_total"}
"""Any other function of the point costs more than a table of polynomials."""
