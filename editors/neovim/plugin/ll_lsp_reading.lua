if vim.fn.has("nvim-0.11") == 0 then
  return
end

vim.api.nvim_create_user_command("LlLspRead", function()
  require("ll_lsp.reading").run("showReadingView")
end, { desc = "Show this file without its metadata, and with short names" })
