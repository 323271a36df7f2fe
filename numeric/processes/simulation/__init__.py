"""Simulation of a process. `lowering` makes one flat program of it, which either engine runs."""
