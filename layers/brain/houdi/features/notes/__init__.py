"""Notes, memory files, skills and `/forget`."""
