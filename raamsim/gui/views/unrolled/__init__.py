"""The unrolled view: the same small network, drawn again for each time that it is used."""
