"""What every kind of network shares."""
