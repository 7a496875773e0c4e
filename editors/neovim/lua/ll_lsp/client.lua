-- What every command needs: the current buffer's server, and a way to say what went wrong.

local M = {}

---@param message string
function M.warn(message)
  vim.notify("ll-lsp: " .. message, vim.log.levels.WARN)
end

--- Warns if there is none.
---@return vim.lsp.Client?
function M.attached()
  local client = vim.lsp.get_clients({ name = "ll_lsp", bufnr = 0 })[1]
  if not client then
    M.warn("the server is not attached to this buffer")
  end
  return client
end

return M
