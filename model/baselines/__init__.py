"""The rivals that the main models are measured against."""
