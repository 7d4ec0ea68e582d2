"""Users' files as text cells with their positions. Nothing here knows what the cells mean."""
