"""The painter, plots and themes, for the screen and for files alike."""
