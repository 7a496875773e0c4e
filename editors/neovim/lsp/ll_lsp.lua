---@type vim.lsp.Config
return {
  cmd = { "ll-lsp" },
  filetypes = { "llvm" },
  root_markers = { "ll-lsp.toml", ".git" },
  init_options = { resultNotifications = true },
  handlers = {
    ["ll-lsp/result"] = function(...)
      require("ll_lsp.results").take(...)
    end,
  },
  commands = {
    -- What running a function's code lens does.
    ["ll-lsp.showCallers"] = function(command, context)
      local encoding = vim.lsp.get_client_by_id(context.client_id).offset_encoding
      local items = vim.lsp.util.locations_to_items(command.arguments[3], encoding)
      vim.fn.setqflist({}, " ", { title = "Callers", items = items })
      vim.cmd("botright cwindow")
    end,
  },
}
