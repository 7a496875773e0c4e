- id: ll-lsp-check
  name: ll-lsp check
  description: Reports faults in LLVM IR.
  entry: ll-lsp check
  language: python
  files: \.ll$
  require_serial: true # It uses all cores itself.

- id: ll-lsp-format
  name: ll-lsp format
  description: Gives LLVM IR the layout that LLVM prints.
  entry: ll-lsp format
  language: python
  files: \.ll$
