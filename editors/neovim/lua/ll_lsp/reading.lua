-- The reading view. The server opens it as a result, and knows the way back to the file.

local M = {}

local warn = require("ll_lsp.client").warn

--- Runs one of the server's commands at the cursor.
---@param command string
function M.run(command)
  local client = require("ll_lsp.client").attached()
  if not client then
    return
  end
  local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local place = { uri = at.textDocument.uri, position = at.position }
  client:request("workspace/executeCommand", { command = "ll-lsp." .. command, arguments = { place } }, function(failure)
    if failure then
      warn(failure.message)
    end
  end, 0)
end

--- Puts the cursor on a line of a view, where Enter then leads back to the file.
---@param buffer integer
---@param line integer Counted from 0.
function M.enter(buffer, line)
  vim.keymap.set("n", "<CR>", function()
    M.run("showInFile")
  end, { buffer = buffer, desc = "Go to this line in the file" })
  vim.api.nvim_set_current_win(vim.fn.bufwinid(buffer))
  vim.fn.cursor(line + 1, 1)
  vim.cmd("normal! zz")
end

return M
