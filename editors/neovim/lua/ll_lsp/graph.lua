-- `:LlLspGraph [KIND] [FORMAT]`: the graph at the cursor, as text in a new window.

local M = {}

local kinds = { "control-flow", "calls", "forward-trace", "backward-trace" }
local formats = { "dot", "mermaid" }
local words = vim.list_extend(vim.list_slice(kinds), formats)

local warn = require("ll_lsp.client").warn

local function open(text, format)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modeline = false
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, "\n", { trimempty = true }))
  vim.api.nvim_open_win(buffer, true, { vertical = true })
  vim.bo[buffer].filetype = format
end

---@param arguments string[]
function M.show(arguments)
  local client = require("ll_lsp.client").attached()
  if not client then
    return
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.kind, params.format = kinds[1], formats[1]
  for _, word in ipairs(arguments) do
    if not vim.list_contains(words, word) then
      return warn(("%s is not one of %s"):format(word, table.concat(words, ", ")))
    end
    params[vim.list_contains(kinds, word) and "kind" or "format"] = word
  end
  client:request("ll-lsp/graph", params, function(failure, text)
    if failure then
      warn(failure.message)
    elseif not text then
      warn("put the cursor in a function, or for a trace on a value")
    else
      open(text, params.format)
    end
  end, 0)
end

---@param start string
function M.complete(start)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, start)
  end, words)
end

return M
