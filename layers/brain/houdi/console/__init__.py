"""The web console: another channel, which reads the same store and acts through the same gate."""
