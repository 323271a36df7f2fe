"""Values by mpmath, believed only where independent methods agree. None of them is certified."""
