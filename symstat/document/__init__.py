"""One model of a document, and a writer for each format. Nothing here loads SymPy."""
