"""Parts of a module that were pasted without the rest."""
