"""Settings and rule packs."""
