"""The parts of the network's diagram. `drawing/diagram.py` puts them together."""
