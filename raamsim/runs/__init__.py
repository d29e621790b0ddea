"""Training, snapshots, saving and replication."""
