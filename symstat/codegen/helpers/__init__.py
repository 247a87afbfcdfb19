"""The numerical routines of exported code, each written once, in a subset of Python that `targets` reads.

A function works on floats and on `Wide` pairs of them. It may assign to names, return, and use `if` without
`else`, `while`, `for` over a constant range and conditional expressions, and assign a `total` to a name. An
`if` that returns ends in its `return`. Arithmetic follows IEEE 754, and never raises. `*law` stands for the
parameters of the distribution.
"""
