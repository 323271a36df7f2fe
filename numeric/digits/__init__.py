"""Correctly rounded digits, and figures as authors print them."""
