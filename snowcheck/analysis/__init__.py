"""Escape rates, the Markov model, gate plans and service levels."""
