"""Setting an edition's models to work on records, for the commands and for the `forecasts` stage."""
