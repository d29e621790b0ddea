"""An open run: its trainer, background jobs, saving and recovery."""
