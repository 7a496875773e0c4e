-- Keeps `%a.b` and `@llvm.memcpy.p0.p0.i64` whole for `w`, `*` and completion.
vim.opt_local.iskeyword:append({ "%", "@-@", "!", "#", "$", ".", "-" })

local undo = "setlocal iskeyword<"
vim.b.undo_ftplugin = vim.b.undo_ftplugin and (undo .. " | " .. vim.b.undo_ftplugin) or undo
