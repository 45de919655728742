"""Changing a host with a way back, the history of every change, and undoing one."""
