"""The chance that each of several independent draws is the highest.

With density f and distribution function F, arm i has the integrand g_i = f_i * prod(F_j, j != i).
"""
