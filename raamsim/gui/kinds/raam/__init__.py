"""The drawings that only a RAAM has."""
