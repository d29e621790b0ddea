"""A folder for each kind of network, with the views and drawings that only it has."""
