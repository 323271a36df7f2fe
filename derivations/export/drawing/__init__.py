"""Drawing figures with Matplotlib. Only workers import this."""
