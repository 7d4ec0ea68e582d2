"""TRANS (Chen et al., 2024): a temporal graph transformer over one patient's record."""
