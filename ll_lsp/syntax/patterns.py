"""How names, strings and comments are spelled: the parts of every pattern that looks for them."""

NAME_DIGITS = 20
"""How many digits of a numbered name go in its slot. Any more stay in the shape."""

NAME_CHARACTER = r"[-\w$.]"
DIGITS = f"[0-9]{{1,{NAME_DIGITS}}}+"
BARE = r"[-a-zA-Z$._][-a-zA-Z$._0-9]*+"
QUOTED = r'"[^"\n]*+"'
LOOSE_NAME = f"(?:{NAME_CHARACTER}++|{QUOTED})"
"""A name or a label on one line. A label may start with a digit and go on with letters."""
METADATA_NAME = r"![-\w$.\\]++"
COMMENT = r";[^\n]*+|/\*(?:[^*]*+(?>(?:\*(?!/)[^*]*+)*)\*/|[^\n]*+)"
"""A `/*` that nothing closes is an error either way, so it takes only its line and stays local."""

# A string may span lines, but not a line that is evidently IR: a missing quote stays local.
_EVIDENTLY_IR = (
    rf"[ \t]*(?:[%@!$^]{LOOSE_NAME}[ \t]*=|(?:define|declare|attributes)\b|;|\}}[ \t]*\n)"
)
STRING_LITERAL = rf'"[^"\n]*+(?>(?:\n(?!{_EVIDENTLY_IR})[^"\n]*+){{0,200}})"'
NAME = f"(?:{BARE}|{DIGITS}|{STRING_LITERAL})"
"""What follows a sigil."""
