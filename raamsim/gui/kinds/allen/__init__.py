"""The views, drawings and editor that only Allen's network and its data have."""
