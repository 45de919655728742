"""Running commands on a host."""
