"""The sentence for each rule. Braces hold a message's arguments; backticks hold fixed mathematics."""

PROBABILITY = {
    "definition": "Write out the definition.",
    "definition of a variable": "Put in the definition of the variable.",
    "conditional expectation": "Given {given}, the law is cut down to that event and divided by its probability.",
    "conditional density": "Given {given}, the law is cut down to that event and divided by its probability.",
    "conditional probability": "A conditional probability is that of both events over that of the condition.",
    "probability": "Integrate the density over the event.",
    "probability of masses": "Add up the masses in the event.",
    "probability by the cdf": "The probability of an interval is the rise of the distribution function across it.",
    "certain": "The total probability is 1, and all of it counts here.",
    "impossible": "The variable takes no such values.",
    "known values": "Put in the values found above.",
    "read off": "Read it off the model.",
    "change of variable": (
        "Change the variable: on each piece where the function is monotone, take the density at its inverse, "
        "times the absolute derivative of that inverse."
    ),
    "pmf": "A mass is the probability of one value.",
    "cdf": "The distribution function is the probability of being at most the point.",
    "sf": "The survival function is the probability of exceeding the point.",
    "hazard": "The hazard is the density, or the mass, relative to the probability of getting that far.",
    "nothing left": "No probability is left this far out, so there is no hazard.",
    "density from cdf": "The density is the derivative of the distribution function.",
    "equation for the unknowns": "The model requires this equation, which fixes the unknown constants.",
    "put the order": "Put {change} in the general moment.",
    "factorial moments": "Write the power in falling factorials, whose means are easier to sum.",
    "variance": "The variance is the mean of the square less the square of the mean.",
    "shifted variance": "A shift does not change the variance, so measure from {origin}.",
    "central moment": "Expand the power by the binomial theorem, and take means term by term.",
    "shifted central moment": "Measure from {origin}, expand the power, and take means term by term.",
    "no mean": "There is no finite mean to measure from, so this moment does not exist.",
    "infinite moment": "{moment} is infinite, and so this moment is too.",
    "moment does not exist": "{moment} has no finite value, so this does not exist.",
    "no finite variance": "Without a finite variance the variable cannot be standardised.",
    "zero variance": "The variable is constant, so it cannot be standardised.",
    "standard deviation": "The standard deviation is the square root of the variance.",
    "skewness": "The skewness is the third central moment in units of the standard deviation.",
    "kurtosis": "The kurtosis is the fourth central moment in units of the standard deviation.",
    "excess kurtosis": "The excess kurtosis is the kurtosis less 3, that of a normal law.",
    "cumulant": "Write the cumulant in terms of the moments.",
    "median": "The median is the quantile at one half.",
    "symmetry": "The density is symmetric about {centre}, so half of the probability lies on each side.",
    "quantile": "The distribution function is continuous and increasing here, so set it equal to {u} and solve for {x}.",
    "quantile at a jump": "The distribution function first reaches {u} here, where it jumps to {level}.",
    "discrete quantile": "The quantile is the first value at which the distribution function reaches {u}.",
    "round up": "The two sides are equal at {root}, and the left increases, so round that up.",
    "accumulate": "Add up the masses in order until they reach {u}.",
    "mode": "A mode is a point at which the density, or the mass, is greatest.",
    "sign of the slope": (
        "The logarithm of the density has the derivative {slope}. The density rises where that is positive and "
        "falls where it is negative, which leaves this as the highest point."
    ),
    "ratio of masses": "Each mass is {ratio} times the one before, so the masses rise while that is at least 1.",
    "greatest mass": "Compare the masses.",
    "mgf": "The moment generating function is the mean of an exponential.",
    "pgf": "The probability generating function is the mean of a power.",
    "cf": "The characteristic function is the mean of a complex exponential; take its two parts.",
    "Euler": "Use Euler's formula.",
    "continuation": (
        "The moment generating function is analytic where it is finite, and continuous up to the imaginary axis, "
        "so put {change}."
    ),
    "entropy": "The entropy is the mean of minus the logarithm of the density or mass.",
    "entropy by terms": "The entropy is the mean of minus the logarithm of the density or mass; take it term by term.",
    "KL": "The divergence is the mean, under the first law, of the logarithm of the ratio of the two densities.",
    "KL by terms": (
        "The divergence is the mean, under the first law, of the logarithm of the ratio of the two densities; "
        "take it term by term."
    ),
    "supports differ": "{first} has positive probability where {second} has none, so the divergence is infinite.",
    "Fisher": "The information is the mean product of the scores, the derivatives of the log-density.",
    "Fisher by curvature": "The support is fixed, so the information is minus the mean second derivative of the log-density.",
    "Fisher by curvature by terms": (
        "The support is fixed, so the information is minus the mean second derivative of the log-density; "
        "take it term by term."
    ),
}

ALGEBRA = {
    "simplify": "Simplify.",
    "cases": "Collect the cases.",
    "this case": "Take the formula that applies in this case.",
    "special value": "Put in the value of the parameter.",
    "rearrange": "Rearrange.",
    "take logarithms": "Take logarithms.",
    "exponentiate": "Exponentiate.",
    "take the root": "Take the root, with the sign that this range requires.",
    "invert": "Apply the inverse function.",
    "complete the square": "Complete the square.",
    "quadratic formula": "Solve the quadratic, and keep the root that lies in this range.",
    "Lambert": "Solve with Lambert's function, the inverse of `w*exp(w)`.",
    "diverges": "As {x} tends to {end} the terms behave like a multiple of {shape}, which is too large for a finite total.",
    "diverges both ways": "The positive and the negative parts are both infinite, so there is no value.",
    "oscillates": "As {x} tends to {end} the terms keep changing sign, with size {shape}; there is no absolute convergence.",
    "split": "Split the range where the formula changes or blows up.",
    "restrict": "Use the formula that holds on this range.",
    "constants": "Take the constants outside, and collect the powers.",
    "linearity": "Multiply out, and take the terms one at a time.",
}

INTEGRALS = {
    "substitute": "Substitute {change}.",
    "standardise": "Standardise by substituting {change}.",
    "complete the square and standardise": "Complete the square in the exponent, and substitute {change}.",
    "odd": "An odd function that is integrable has the integral 0 over a symmetric range.",
    "even": "The integrand is even, so take twice the positive half.",
    "split at 0": "Split the range at 0, so that the square is monotone on each part.",
    "definition of a function": "Write the functions in more basic ones.",
    "constant integrand": "The integrand is constant, so multiply it by the length of the range.",
    "power rule": "Integrate each power.",
    "antiderivative": "Find an antiderivative.",
    "antiderivative by parts": "Find an antiderivative, integrating by parts as often as needed.",
    "limits": "Put in the limits.",
    "by parts": "Integrate by parts, differentiating {u} and integrating {dv}.",
    "partial fractions": "Split into partial fractions.",
    "differentiate": "Take the derivative.",
    "gamma integral": "This is a gamma integral with shape {s} and rate {r}, finite since both are positive.",
    "gamma integral with a logarithm": (
        "Each logarithm comes from differentiating a gamma integral in its shape, which here is {s}; the rate is {r}."
    ),
    "lower incomplete gamma": "This is an incomplete gamma integral with shape {s} and rate {r}.",
    "upper incomplete gamma": "This is the upper tail of a gamma integral with shape {s} and rate {r}.",
    "beta integral": "This is a beta integral with parameters {a} and {b}, finite since both are positive.",
    "beta integral with a logarithm": (
        "Each logarithm comes from differentiating a beta integral in a parameter; here they are {a} and {b}."
    ),
    "beta prime integral": "This is a beta integral of the second kind, with parameters {a} and {b}, finite since both are positive.",
    "beta prime integral with a logarithm": (
        "Each logarithm comes from differentiating a beta integral of the second kind in one of its exponents."
    ),
    "incomplete beta": "This is an incomplete beta integral with parameters {a} and {b}.",
    "incomplete beta prime": "The map `v/(1 + v)` makes this an incomplete beta integral with parameters {a} and {b}.",
    "Kummer integral": "This is Kummer's integral: a beta integral with parameters {a} and {b}, times an exponential.",
    "symmetric Kummer integral": "This is Kummer's integral with both parameters {a}, which is a Bessel function.",
    "Gauss integral": "This is Euler's integral for the hypergeometric function.",
    "digamma integral": "Expanding the denominator gives an alternating series, which is a difference of digamma functions.",
    "zeta integral": "Expand the denominator as a series. Each term is a gamma integral of shape {s}, and they sum to zeta functions.",
    "Gaussian integral": "This is the Gaussian integral, `sqrt(2*pi)`.",
    "Gaussian moment": "Integrating by parts lowers the power {n} by two each time, down to the Gaussian integral, `sqrt(2*pi)`.",
    "normal distribution function": "This is `sqrt(2*pi)` times the rise of the standard normal distribution function.",
    "mean of Phi": "This is the probability that one standard normal is below {a} plus {b} times another; the difference is normal.",
    "orthant probability": "This is the probability of a wedge for independent standard normals, which is given by its angle.",
    "exponential series under the integral": (
        "Expand the exponential of {t}. Each term is a gamma integral, and the even and the odd terms each make a Kummer series."
    ),
    "Bessel K integral": "This is the integral that defines the Bessel function of the second kind, of order {p}.",
    "elementary Bessel integral": "This is a Bessel integral of order {p}, which is elementary at half-integer orders.",
    "Bessel moment": "This is a Mellin transform of a Bessel function, taken at {s}.",
    "Bessel I integral": "This is the integral that defines the modified Bessel function of order {n}.",
    "Schlomilch": "Complete the square in the exponent in both ways; each gives a normal distribution function.",
    "product to sum": "Turn the products of sines and cosines into sums.",
    "addition formula": "Use the addition formula for the cosine.",
    "Gaussian wave": "Write the wave as an exponential and complete the square.",
    "gamma wave": "This is the real part of a gamma integral with shape {s} and a complex rate.",
    "Basset integral": "This is Basset's integral, a Bessel function of order {n}.",
}

SUMS = {
    "no terms": "The sum has no terms.",
    "write out": "Write out the terms.",
    "add up": "Add up the terms.",
    "count the terms": "The terms are all equal, so count them.",
    "power sums": "Use the formulas for sums of powers.",
    "reverse the index": "Change the sign of {k} where it is negative.",
    "complete the series": "Take the whole series, less the terms that are missing.",
    "shift the index": "Cancel against the factorial, and put {change}; the terms before that are 0.",
    "falling factorials": "Write {polynomial} as {basis}, whose terms cancel against the factorial.",
    "telescoping": "Each term is the difference of {T} at consecutive values of {k}, so the sum telescopes.",
    "partial fractions of a series": "Split the term into {parts}; each part sums to a digamma or a zeta function.",
    "geometric series": "This is a geometric series with ratio {z}, which converges since that is below 1 in size.",
    "geometric sum": "This is a finite geometric sum with ratio {z}.",
    "zeta series": "This is the zeta series, which converges since {s} exceeds 1.",
    "harmonic number": "This is a harmonic number of order {s}.",
    "logarithmic series": "This is the series of the logarithm, at {z}.",
    "exponential series": "This is the exponential series, at {z}.",
    "partial exponential series": "Part of the exponential series is an incomplete gamma function, by repeated integration by parts.",
    "binomial theorem": "By the binomial theorem, this is the power {m} of the sum of {a} and {b}.",
    "partial binomial theorem": "Part of a binomial sum is an incomplete beta function, by repeated integration by parts.",
    "negative binomial series": "This is the binomial series with exponent minus {r}, which converges since {z} is below 1 in size.",
    "partial negative binomial series": "Part of a negative binomial series is an incomplete beta function.",
    "Vandermonde": "By Vandermonde's identity, this counts the ways to choose {n} from {g} and {h} things together.",
    "beta binomial sum": "Write each beta function as its integral and use the binomial theorem, which leaves the one with parameters {a} and {b}.",
    "Gauss sum": "This is Gauss's hypergeometric sum, with parameters {a}, {b} and {c}.",
    "hyperbolic series": "These are the even or the odd terms of the exponential series at {z}.",
    "Bessel series": "This is the series of the modified Bessel function of order {n}.",
    "hypergeometric series": "The ratio of consecutive terms is rational, so this is a hypergeometric series.",
}

DOCUMENT = {
    "text": "{text}",
    "follows": "Let {variable} follow the {family} distribution with {parameters}.",
    "has density": "{variable} has the density",
    "has masses": "{variable} has the probability mass function",
    "has mixed law": "{variable} has both atoms and a density:",
    "defined as": "Let {definition}.",
    "assume": "Assume {conditions}.",
    "in case": "If {conditions}:",
    "summary": "Summary",
    "facts about": "Facts about {variables}",
    "result": "Result:",
    "no closed form": "No closed form was found; the quantity can still be evaluated numerically.",
    "not derived": "Not derived: {text}.",
}

WORDING = PROBABILITY | ALGEBRA | INTEGRALS | SUMS | DOCUMENT
