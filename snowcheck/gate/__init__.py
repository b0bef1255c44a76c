"""The live gate between agents."""
