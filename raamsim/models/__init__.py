"""The networks, each written as the tapes that it records."""
