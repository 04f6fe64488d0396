"""Text to sentences and mentions, and mentions to a grid."""
