--- The report of `:checkhealth ll_lsp`.
local M = {}

local VERSION_TIMEOUT_MS = 60000

local function check_server()
  local command = vim.lsp.config.ll_lsp.cmd
  if type(command) ~= "table" then
    vim.health.info("The server's command is a function, so it was not tried")
    return
  end
  local advice = {
    "Install the server: run `pipx install .` in ll-lsp's repository",
    'Or say where it is: `vim.lsp.config("ll_lsp", { cmd = { "/path/to/ll-lsp" } })`',
  }
  if vim.fn.executable(command[1]) == 0 then
    vim.health.error(("`%s` was not found"):format(command[1]), advice)
    return
  end
  local ask = vim.list_extend(vim.deepcopy(command), { "--version" })
  local answer = vim.system(ask, { text = true }):wait(VERSION_TIMEOUT_MS)
  if answer.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(answer.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(("`%s` failed: %s"):format(table.concat(ask, " "), answer.stderr), advice)
  end
end

local function check_filetype()
  local filetype = vim.filetype.match({ filename = "a.ll", contents = { "define void @f() {" } })
  if filetype == "llvm" then
    vim.health.ok("`.ll` files have the filetype `llvm`")
  else
    vim.health.error(
      ("`.ll` files can get the filetype `%s`, for which no server starts"):format(filetype),
      'Add `vim.filetype.add({ extension = { ll = "llvm" } })` to your configuration'
    )
  end
end

local function check_buffers()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.bo[buffer].filetype == "llvm" then
      local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
      if vim.lsp.get_clients({ name = "ll_lsp", bufnr = buffer })[1] then
        vim.health.ok(("Attached to %s"):format(name))
      else
        vim.health.warn(("Not attached to %s"):format(name), {
          'If `vim.g.ll_lsp_enable` is false, call `vim.lsp.enable("ll_lsp")`',
          ("Read the log: %s"):format(vim.lsp.log.get_filename()),
        })
      end
    end
  end
end

--- Only the server knows where it looks, and a file's release decides among several.
local function check_llvm()
  local client = vim.lsp.get_clients({ name = "ll_lsp" })[1]
  local buffer = client and next(client.attached_buffers)
  if not buffer then
    vim.health.info("Open a `.ll` file to see which LLVM would run on it")
    return
  end
  local params = { command = "ll-lsp.findOpt", arguments = { vim.uri_from_bufnr(buffer) } }
  local answer = client:request_sync("workspace/executeCommand", params, VERSION_TIMEOUT_MS, buffer)
  local found = answer and answer.result or { problem = "the server did not answer" }
  if found.problem then
    vim.health.warn("Previews, blame and bitcode need LLVM: " .. found.problem)
  else
    local release = type(found.release) == "number" and ("LLVM %d"):format(found.release) or "LLVM"
    vim.health.ok(("Previews run %s (%s)"):format(release, found.path))
  end
end

function M.check()
  vim.health.start("ll-lsp")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("ll-lsp needs Neovim 0.11 or later")
    return
  end
  check_server()
  check_filetype()
  check_buffers()
  check_llvm()
end

return M
