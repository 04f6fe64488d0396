"""The editor page and the JSON API that `entitygrid serve` runs."""
