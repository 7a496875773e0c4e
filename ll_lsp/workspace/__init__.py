"""Settings, and the `ll-lsp.toml` files that hold them: the same for editors and commands."""
