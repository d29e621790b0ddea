"""Other people's files in, a corpus out."""
