"""The gallery and the lessons."""
