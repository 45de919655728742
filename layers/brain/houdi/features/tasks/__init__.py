"""Reminders and scheduled instructions: when they are due, how they are stored, and how they fire."""
