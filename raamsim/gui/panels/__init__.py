"""What a panel is, and those that stand round the views."""
