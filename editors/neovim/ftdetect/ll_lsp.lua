-- Neovim's own rule reads the text, and takes a file that starts with `define` for lex or LifeLines.
vim.filetype.add({ extension = { ll = "llvm" } })

-- A pass log has no extension of its own, and may start with the compiler's messages.
local function pass_log(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 20000, false) or {}) do
    local text = line:match("^[;#]? ?%*%*%* (.*)") or ""
    if text:find("^IR Dump ") or text:find("^Dump of .*IR ") or text:find("^Bad machine code: ") then
      return "llvm"
    end
  end
end

vim.filetype.add({ pattern = { [".*%.log"] = pass_log, [".*%.txt"] = pass_log } })
vim.filetype.add({ pattern = { [".*"] = { pass_log, { priority = -math.huge } } } })
