"""The drawings that only the tree network has."""
