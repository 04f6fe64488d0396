"""Results drawn for people: terminals and notebooks."""
