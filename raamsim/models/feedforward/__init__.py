"""The simplest network: one word in, one hidden layer, one word out."""
