"""The audit of many runs: workers, the cache, storing, and the policy."""
