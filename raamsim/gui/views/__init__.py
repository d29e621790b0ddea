"""The views of a network, one a module."""
