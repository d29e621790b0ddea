"""Controls, dialogs and keys that know nothing of networks."""
