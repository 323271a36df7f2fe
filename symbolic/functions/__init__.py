"""One record for each function and each distribution. Every layer reads these."""
