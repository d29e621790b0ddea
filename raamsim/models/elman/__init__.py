"""Elman's simple recurrent network, which predicts the next word."""
