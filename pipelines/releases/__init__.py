"""The tables of a release and what outlasts a build: their drift, and the patients that they hold."""
