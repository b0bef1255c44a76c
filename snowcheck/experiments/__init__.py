"""Experiments on a pipeline of your own: plant errors, label them, and measure what is caught."""
