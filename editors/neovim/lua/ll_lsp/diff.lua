-- `:LlLspDiff [FILE]`: this buffer beside an older version, which the server renumbers to fit.

local M = {}

local warn = require("ll_lsp.client").warn

--- In a tab page of its own, so that closing that leaves no window in diff mode.
local function open(buffer, comparison)
  local old = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(old, 0, -1, true, vim.split((comparison.old:gsub("\n$", "")), "\n"))
  vim.api.nvim_buf_set_name(old, ("ll-lsp-diff://%d/%s"):format(old, comparison.title))
  local options = vim.bo[old]
  options.bufhidden, options.modeline, options.modifiable = "wipe", false, false
  vim.cmd("tab sbuffer " .. buffer)
  vim.cmd.diffthis()
  vim.api.nvim_win_call(vim.api.nvim_open_win(old, false, { split = "left" }), function()
    options.filetype = "llvm"
    vim.cmd.diffthis()
  end)
end

---@param path string? Without it, the version in git.
function M.show(path)
  local client = require("ll_lsp.client").attached()
  if not client then
    return
  end
  local buffer = vim.api.nvim_get_current_buf()
  local old = path and vim.uri_from_fname(vim.fn.fnamemodify(path, ":p"))
  local params = { command = "ll-lsp.compare", arguments = { { uri = vim.uri_from_bufnr(0), old = old } } }
  client:request("workspace/executeCommand", params, function(failure, comparison)
    if failure then
      warn(failure.message)
    elseif vim.api.nvim_buf_is_loaded(buffer) then
      open(buffer, comparison)
    end
  end, buffer)
end

return M
