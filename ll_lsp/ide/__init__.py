"""Editor features as plain functions of a document and a position. Knows nothing of LSP."""
