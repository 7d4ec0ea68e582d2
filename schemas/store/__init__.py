"""The one way to write: every output is whole or absent, and knows what it was made from."""
