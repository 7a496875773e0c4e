"""The rule `invalid-operand`, with a file for each family of instructions."""
