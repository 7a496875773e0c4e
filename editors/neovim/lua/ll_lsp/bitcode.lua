-- Shows a bitcode file as its disassembly. The buffer cannot be written over the file.

local M = {}

local results = require("ll_lsp.results")

--- The calculator's scripts have the same extension.
---@param path string
function M.is_bitcode(path)
  local file = io.open(path, "rb")
  local magic = file and file:read(4)
  if file then
    file:close()
  end
  return magic == "BC\192\222" or magic == "\222\192\023\011"
end

local function disassemble(client, buffer)
  local params = { command = "ll-lsp.disassemble", arguments = { vim.uri_from_bufnr(buffer) } }
  client:request("workspace/executeCommand", params, function(failure, text)
    if vim.api.nvim_buf_is_loaded(buffer) then
      results.fill(buffer, failure and ("; " .. failure.message) or text)
    end
  end, buffer)
end

--- Call it once Neovim has read the bytes.
---@param buffer integer
function M.show(buffer)
  local options = vim.bo[buffer]
  options.buftype, options.swapfile, options.modeline = "nowrite", false, false
  results.fill(buffer, "; Disassembling…")
  options.filetype = "llvm"
  local group = vim.api.nvim_create_augroup("ll_lsp.bitcode." .. buffer, {})
  vim.api.nvim_create_autocmd("LspAttach", {
    group = group,
    buffer = buffer,
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == "ll_lsp" then
        disassemble(client, buffer)
      end
    end,
  })
  -- `vim.lsp.enable` passes over such a buffer.
  local config = vim.deepcopy(vim.lsp.config.ll_lsp)
  config.root_dir = type(config.root_dir) == "string" and config.root_dir or vim.fs.root(buffer, config.root_markers)
  local client = vim.lsp.get_clients({ name = "ll_lsp", bufnr = buffer })[1]
  if client then
    disassemble(client, buffer)
  elseif not vim.lsp.start(config, { bufnr = buffer }) then
    results.fill(buffer, "; The server did not start. See :checkhealth ll_lsp")
  end
end

return M
