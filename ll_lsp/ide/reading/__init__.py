"""Reading a module without changing it.

`noise.py` says what a reader can do without. An editor dims that, and `view.py` leaves it out.
`source_lines.py` pairs lines of IR with the lines of source that they came from.
"""
