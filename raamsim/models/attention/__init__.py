"""The gated network with attention (after Bahdanau and others, 2014, in the form of Luong and others, 2015)."""
