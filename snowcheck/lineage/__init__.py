"""Verdicts to hallucinations, states and crossings."""
