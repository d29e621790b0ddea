"""An item's whole way through a network, as the turns of its encoder and decoder."""
