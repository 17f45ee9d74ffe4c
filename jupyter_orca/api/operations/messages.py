"""What the members of a run tell and ask each other."""
