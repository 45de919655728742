"""Gmail's actions."""
