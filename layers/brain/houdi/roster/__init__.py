"""People, their accounts and preferences, and hosts."""
