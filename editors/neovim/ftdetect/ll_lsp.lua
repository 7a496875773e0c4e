-- Neovim's own rule reads the text, and takes a file that starts with `define` for lex or LifeLines.
vim.filetype.add({ extension = { ll = "llvm" } })
