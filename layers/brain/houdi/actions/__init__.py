"""What a feature is written against: `Feature`, `Action` and `Context`."""
