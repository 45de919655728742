"""Plans that worked, kept under a name."""
