"""A claim and its evidence to a verdict."""
