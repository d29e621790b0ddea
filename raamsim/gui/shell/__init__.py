"""The main window, its commands, and the further windows that it opens."""
