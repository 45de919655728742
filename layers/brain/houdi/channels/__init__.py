"""Telegram, WhatsApp, Slack and the terminal: admitting their messages, and sending replies."""
