"""Pollack's and Chrisman's recursive auto-associative memories."""
