"""Variables, function headers, aliases and the module's directives."""
