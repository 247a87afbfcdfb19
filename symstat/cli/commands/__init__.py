"""Each module here defines the command of its own name, and loads only when that is wanted."""
