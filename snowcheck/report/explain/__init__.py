"""One stored run or hallucination, in full."""
