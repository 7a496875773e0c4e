"""The parts of `generate_tables.py`."""
