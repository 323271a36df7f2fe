"""From a link of a chain to its verdict."""
