"""Formats that keep only where each word stands on a page: PDF, scans and photos."""
