"""Edits that the fixes of several rules share. No rule lives here."""
