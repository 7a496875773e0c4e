"""The FileCheck lines of a lit test: the names that they spell out, and their variables."""
