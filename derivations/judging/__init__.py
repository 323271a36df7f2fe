"""The judge: the kernel, the search for counterexamples, and the time limit."""
