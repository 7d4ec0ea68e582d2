"""What is stored: every Parquet table and JSON card, with its path."""
