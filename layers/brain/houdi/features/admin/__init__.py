"""Running Houdi itself: people, policy, models, spending, the router and what got stuck."""
