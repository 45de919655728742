"""Files in the workspace. The runner does the work; these say what, and word the result."""
