"""Audits of many runs: workers, cache and policy."""
