"""Running batches of work, and writing their results."""
