"""Statistics of samples whose size may be a symbol, or random."""
