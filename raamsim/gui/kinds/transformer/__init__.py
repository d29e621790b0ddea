"""The pictures of a transformer."""
