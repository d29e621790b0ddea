"""Lectures: scenes, the runs that they show, their file, and training ahead of the lecturer."""
