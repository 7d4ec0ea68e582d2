"""Knowledge graph embeddings that know no time."""
