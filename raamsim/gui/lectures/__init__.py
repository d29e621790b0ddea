"""Lectures in the window: editing them, presenting them, and printing a handout."""
