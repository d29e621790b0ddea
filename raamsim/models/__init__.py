"""A folder for each kind of network, and a registry of them."""
