"""The vocabulary that text is read against: its terms, and how they are found in a clause."""
