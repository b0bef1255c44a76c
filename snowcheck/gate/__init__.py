"""The live gate: the audit's engine, a stage at a time, between a pipeline's agents."""
