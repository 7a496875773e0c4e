"""The rules on attributes."""
