"""Exporting pictures, data and reports."""
