if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("ll-lsp needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

-- Neovim has colours only for the token types that the protocol named first.
vim.api.nvim_set_hl(0, "@lsp.type.label.llvm", { link = "@label", default = true })

if vim.g.ll_lsp_enable ~= false and vim.g.ll_lsp_enable ~= 0 then
  vim.lsp.enable("ll_lsp")
end
