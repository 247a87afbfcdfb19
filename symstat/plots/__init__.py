"""Pictures of laws, draws and limits, and the style that every plot shares."""
