"""The pictures of a gated network with attention."""
