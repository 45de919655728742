"""Gmail over its REST API: the account, messages in and out, saved recipients, and the Spanish for them."""
