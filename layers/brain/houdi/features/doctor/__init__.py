"""What `/doctor` and `houdi doctor` look at. Each check only reads, and each failure comes with its fix."""
