"""The turn's own actions: approving, stopping, asking the model, and help."""
