"""Figures: aligned with the evidence under their labels, recomputed, and followed across stages."""
