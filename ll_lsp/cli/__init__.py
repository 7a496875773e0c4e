"""The command line: arguments, files and output."""
