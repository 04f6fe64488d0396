"""Where a text breaks, why, and which order would be better."""
