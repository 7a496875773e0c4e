"""Parts of a module that were pasted without the rest.

A paste is an ordinary module with undefined names, so every rule and feature sees it as such. Only
when findings are put in order does `fragment` take the place of those about the missing names
(`checking/combining.py`). It keeps them as its `parts`, for the user's selection to silence.
Instructions without a function, among a verifier's messages, are an `Excerpt`
(`store/excerpts.py`): a body with a `MissingHeader`, which gets every check but the function
checks.
"""
