-- Read-only buffers that the server writes, and may rewrite until they are closed.

local M = {}

---@type table<string, integer>
local buffers = {}

--- Replaces the text of a read-only buffer, and keeps each window's view of it.
---@param buffer integer
---@param text string
function M.fill(buffer, text)
  local views = {}
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    views[window] = vim.api.nvim_win_call(window, vim.fn.winsaveview)
  end
  local options = vim.bo[buffer]
  options.modifiable, options.readonly, options.undolevels = true, false, -1
  local lines = vim.split((text:gsub("\n$", "")), "\n", { plain = true })
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  options.modifiable, options.readonly, options.modified = false, true, false
  for window, view in pairs(views) do
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

local function create(result)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ("ll-lsp-result:///%s/%s"):format(result.id, vim.uri_encode(result.name)))
  vim.bo[buffer].bufhidden, vim.bo[buffer].modeline = "wipe", false
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      buffers[result.id] = nil
      local client = vim.lsp.get_client_by_id(vim.b[buffer].ll_lsp_client)
      if client and not client:is_stopped() then
        local params = { command = "ll-lsp.closeResult", arguments = { result.id } }
        client:request("workspace/executeCommand", params, function() end)
      end
    end,
  })
  buffers[result.id] = buffer
  return buffer
end

--- Results share one column, to the right of the source.
local function reveal(buffer)
  if vim.fn.bufwinid(buffer) ~= -1 then
    return
  end
  local other = vim.iter(vim.tbl_values(buffers)):map(vim.fn.bufwinid):find(function(window)
    return window ~= -1
  end)
  vim.api.nvim_open_win(buffer, false, { split = other and "below" or "right", win = other or 0 })
end

--- Handles `ll-lsp/result`.
function M.take(_, result, context)
  local buffer = buffers[result.id] or (result.reveal and create(result))
  if not buffer then
    return
  end
  M.fill(buffer, result.text)
  if result.reveal then
    vim.b[buffer].ll_lsp_client = context.client_id
    reveal(buffer)
    vim.bo[buffer].filetype = result.language
    if result.language == "llvm" then
      vim.lsp.buf_attach_client(buffer, context.client_id)
    end
    if result.line then
      require("ll_lsp.reading").enter(buffer, result.line)
    end
  end
end

return M
