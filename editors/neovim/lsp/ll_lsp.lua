---@type vim.lsp.Config
return {
  cmd = { "ll-lsp" },
  filetypes = { "llvm" },
  root_markers = { "ll-lsp.toml", ".git" },
}
