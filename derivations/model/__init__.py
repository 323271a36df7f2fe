"""The plain data that the other rooms pass around: formulas, options and reports."""
