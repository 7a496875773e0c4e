-- The commands that run a lit test and update its checks. The server reports their outcome.

if vim.fn.has("nvim-0.11") == 0 then
  return
end

local warn = require("ll_lsp.client").warn

---@param is_narrow boolean Whether it is about the RUN line or the function at the cursor.
local function define(name, command, is_narrow, description)
  vim.api.nvim_create_user_command(name, function(given)
    local client = require("ll_lsp.client").attached()
    if not client then
      return
    end
    local options = { uri = vim.uri_from_bufnr(0), output = given.bang }
    options.line = is_narrow and vim.fn.line(".") - 1 or nil
    local params = { command = "ll-lsp." .. command, arguments = { options } }
    client:request("workspace/executeCommand", params, function(failure)
      if failure then
        warn(failure.message)
      end
    end, 0)
  end, { desc = description, bang = command == "runTest" })
end

define("LlLspTest", "runTest", false, "Run this lit test; with !, show its output")
define("LlLspTestLine", "runTest", true, "Run this RUN line; with !, show its output")
define("LlLspUpdateChecks", "updateChecks", false, "Generate this test's check lines again")
define("LlLspUpdateFunctionChecks", "updateChecks", true, "Generate this function's check lines again")
