"""Measuring annotators and models against reference data."""
