if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("ll-lsp needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

-- The server sends a block's label as a namespace, the nearest type that every editor knows.
vim.api.nvim_set_hl(0, "@lsp.type.namespace.llvm", { link = "@label", default = true })

vim.api.nvim_create_user_command("LlLspGraph", function(command)
  require("ll_lsp.graph").show(command.fargs)
end, {
  nargs = "*",
  desc = "Show the graph at the cursor as DOT or Mermaid",
  complete = function(start)
    return require("ll_lsp.graph").complete(start)
  end,
})

vim.api.nvim_create_user_command("LlLspTrace", function(command)
  require("ll_lsp.trace").show(command.bang)
end, { bang = true, desc = "List where the value at the cursor goes; with !, where it comes from" })

vim.api.nvim_create_user_command("LlLspDiff", function(command)
  require("ll_lsp.diff").show(command.args ~= "" and table.concat(command.fargs, " ") or nil)
end, { nargs = "*", complete = "file", desc = "Compare with a file, or with the version in git" })

if vim.g.ll_lsp_enable ~= false and vim.g.ll_lsp_enable ~= 0 then
  vim.lsp.enable("ll_lsp")
end
