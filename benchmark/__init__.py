"""Times ll-lsp beside `llvm-as` on real IR. Run `python -m benchmark`."""
