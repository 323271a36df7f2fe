"""Integrals of a Gaussian density times Gaussian distribution functions.

docs/best-arm.md derives the error bounds that these modules use.
"""
