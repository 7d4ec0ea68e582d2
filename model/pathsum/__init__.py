"""pathsum: RL4TKGR's two channels, with every path summed instead of sampled."""
