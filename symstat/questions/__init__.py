"""From a question and a model, both as text, to the trace of the answer."""
