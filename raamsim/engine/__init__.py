"""Layers, tapes and the kernel that plays them. Knows nothing of words."""
