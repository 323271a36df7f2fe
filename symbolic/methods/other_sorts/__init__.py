"""Methods that reduce a claim about matrices, complex numbers, events or orders to real goals."""
