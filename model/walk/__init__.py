"""Models that answer a query by walking the graph from its subject: RL4TKGR and TITer."""
