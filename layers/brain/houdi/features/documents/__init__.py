"""Documents, once a runner has turned them into text."""
