"""Values for all the unknowns of a formula, whatever their sorts, and its value there."""
