"""The views and drawings that only the gated network has."""
