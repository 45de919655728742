"""Spreadsheets and CSV: read as they are shown, or queried."""
