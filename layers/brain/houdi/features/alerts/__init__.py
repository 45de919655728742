"""Alerts that other monitors post: Alertmanager, Grafana, Uptime Kuma, or any program that can send text."""
