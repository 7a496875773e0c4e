"""The operands, flags and types of single instructions and constant expressions."""
