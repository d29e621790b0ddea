"""Describing an experiment: the schema, the catalogue, and edits."""
