"""Numbers for a process: exact chains, bounds and simulation."""
