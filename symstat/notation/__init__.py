"""From text to expressions. Nothing that a user types is ever run as Python."""
