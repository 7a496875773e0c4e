if vim.fn.has("nvim-0.11") == 0 then
  return
end

---@param bang string? The option that `!` switches on.
local function define(name, command, description, bang, preset)
  local takes_passes = command ~= "showAssembly" and command ~= "askLlvm"
  vim.api.nvim_create_user_command(name, function(given)
    local options = vim.tbl_extend("error", { passes = given.args }, preset or {})
    if given.bang then
      options[bang] = true
    end
    require("ll_lsp.preview").run(command, options)
  end, {
    desc = description,
    bang = bang ~= nil,
    nargs = takes_passes and "?" or 0,
    complete = takes_passes and function(typed)
      return require("ll_lsp.preview").complete(typed)
    end or nil,
  })
end

define("LlLspPasses", "runPasses", "Show what passes make of this function", "module")
define("LlLspPassesDiff", "runPasses", "Show what passes change in this function", "module", { diff = true })
define("LlLspPipeline", "showPipeline", "Show this function after each pass that changes it", "module")
define("LlLspRemarks", "showRemarks", "Show LLVM's remarks on this function", "module")
define("LlLspAssembly", "showAssembly", "Show this function's assembly", "module")
define("LlLspAsk", "askLlvm", "Show what LLVM knows of this value's range and its loops")
define("LlLspBlame", "blame", "Find the pass that crashes on this module or breaks it", "run")

vim.api.nvim_create_autocmd("BufReadPost", {
  group = vim.api.nvim_create_augroup("ll_lsp.bitcode", {}),
  pattern = "*.bc",
  nested = true,
  callback = function(event)
    local bitcode = require("ll_lsp.bitcode")
    if vim.lsp.is_enabled("ll_lsp") and bitcode.is_bitcode(event.match) then
      bitcode.show(event.buf)
    end
  end,
})
