"""The views that suit Elman's network alone."""
