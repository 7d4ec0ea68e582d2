"""What a user writes: the study file, its sections, the models' settings and the built-in studies."""
