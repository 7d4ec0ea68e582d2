"""The graph and its cohorts in the forms that other tools read."""
