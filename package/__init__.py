"""cgtkg."""
