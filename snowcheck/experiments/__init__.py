"""Injected errors, and how many of them are caught."""
