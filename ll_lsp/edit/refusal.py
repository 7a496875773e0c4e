"""How a change declines to be made."""


class Refusal(Exception):
    """Its message tells the user why."""
