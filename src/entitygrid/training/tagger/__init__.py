"""Distilling the built-in tagger."""
