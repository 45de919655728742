"""HTTP: one attempt, limits on time and size, and the address guard."""
