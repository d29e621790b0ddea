"""Allen's recurrent network."""
