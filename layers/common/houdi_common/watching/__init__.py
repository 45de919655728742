"""What the runner and the brain share to keep a watch: its check, how a verdict is reached, and network checks."""
