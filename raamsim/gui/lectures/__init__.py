"""Lectures in the window: slides, the stage that shows them, the lecturer's notes, the editor and the handout."""
