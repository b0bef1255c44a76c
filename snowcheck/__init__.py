"""Find where a hallucination was born, and which handoffs it escaped through."""
