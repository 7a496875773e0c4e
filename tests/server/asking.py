"""Sends a request about an open file."""

from lsprotocol import types


async def ask_about(file, method, **fields):
    params = types.METHOD_TO_TYPES[method][2](text_document=file.id, **fields)
    return await file.session.request(method, params)


async def ask(file, method, needle, occurrence=0, **fields):
    """At the start of some of its text."""
    return await ask_about(file, method, position=file.position(needle, occurrence), **fields)
