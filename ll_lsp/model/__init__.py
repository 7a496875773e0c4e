"""The meaning of statements: symbols, types, functions, control flow and dominators."""
