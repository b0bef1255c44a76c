"""Files to spans, spans to calls, calls to runs."""
