"""Models that read a patient's record as a sequence of visits."""
