"""Hosts: how each is doing, rebooting it and updating its runner."""
