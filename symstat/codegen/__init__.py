"""From derived formulas to functions of floating-point arrays."""
