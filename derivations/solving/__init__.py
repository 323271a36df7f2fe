"""Solvers, and the working that leads to a result. Every line is proved by the judge."""
