"""What a data steward needs to trust the graph: checks, profile, trace and review."""
