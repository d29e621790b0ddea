"""Runs: training, changing and saving them, sweeping over many, and the functions that Python calls."""
