"""The verdicts on many documents: gathered on all cores, and shown as lines, JSON or a page."""
