"""The search for counterexamples. Floats propose points; only exact values and balls refute."""
