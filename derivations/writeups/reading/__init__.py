"""From a file to its chains of formulas, and what the prose says about them."""
