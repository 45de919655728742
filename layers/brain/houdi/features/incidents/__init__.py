"""Incidents: what watches, hosts and other monitors report, grouped by cause and told once."""
