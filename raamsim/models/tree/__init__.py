"""A tree network (Goller and Küchler 1996; Socher and others 2011): a RAAM's encoder, with no decoder."""
