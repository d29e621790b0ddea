"""Scenario files, and the runs that train them."""
