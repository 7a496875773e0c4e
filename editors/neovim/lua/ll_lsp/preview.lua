-- The commands that run the user's LLVM. The server opens and refreshes their results.

local M = {}

local COMPLETION_TIMEOUT_MS = 5000

local warn = require("ll_lsp.client").warn

local function attached()
  return vim.lsp.get_clients({ name = "ll_lsp", bufnr = 0 })[1]
end

local function request(command, arguments)
  arguments.uri = vim.uri_from_bufnr(0)
  return { command = "ll-lsp." .. command, arguments = { arguments } }
end

--- The pipelines that go on from what is typed.
---@param typed string
---@return string[]
function M.complete(typed)
  local client = attached()
  local params = request("completePasses", { passes = typed })
  local answer = client and client:request_sync("workspace/executeCommand", params, COMPLETION_TIMEOUT_MS, 0)
  return vim.tbl_map(function(choice)
    return choice.text
  end, answer and answer.result or {})
end

--- Asks for a pipeline if the command needs one, and no open preview has one.
---@param command string
---@param options table
function M.run(command, options)
  local client = attached()
  if not client then
    return warn("the server is not attached to this buffer")
  end
  options.position = vim.lsp.util.make_position_params(0, client.offset_encoding).position
  local params, buffer = request(command, options), vim.api.nvim_get_current_buf()
  local send

  local function ask()
    local completion = "customlist,v:lua.require'll_lsp.preview'.complete"
    vim.ui.input({ prompt = "Passes: ", completion = completion }, function(passes)
      if passes and vim.trim(passes) ~= "" then
        options.passes = passes
        send()
      end
    end)
  end

  function send()
    client:request("workspace/executeCommand", params, function(failure, has_started)
      if failure then
        warn(failure.message)
      elseif not has_started then
        ask()
      end
    end, buffer)
  end

  if command == "runPasses" and options.passes == "" then
    ask()
  else
    send()
  end
end

return M
