"""Changes and their way back. One log holds them all, whether they were made in the workspace or beyond it."""
