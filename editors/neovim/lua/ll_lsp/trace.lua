-- `:LlLspTrace[!]`: the routes of the value at the cursor, one after another in the quickfix list.

local M = {}

local warn = require("ll_lsp.client").warn

local function items_of(routes, encoding)
  local items = {}
  for _, route in ipairs(routes) do
    table.insert(items, { text = route.message })
    for _, step in ipairs(route.steps) do
      -- One at a time, as it sorts what it is given.
      local item = vim.lsp.util.locations_to_items({ step }, encoding)[1]
      item.text = step.text
      table.insert(items, item)
    end
  end
  return items
end

---@param backward boolean
function M.show(backward)
  local client = require("ll_lsp.client").attached()
  if not client then
    return
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.backward = backward
  client:request("ll-lsp/trace", params, function(failure, trace)
    if failure then
      warn(failure.message)
    elseif not trace then
      warn("put the cursor on a value")
    elseif #trace.routes == 0 then
      warn("the trace finds nothing")
    else
      local items = items_of(trace.routes, client.offset_encoding)
      vim.fn.setqflist({}, " ", { title = "ll-lsp trace", items = items })
      vim.cmd("botright copen")
    end
  end, 0)
end

return M
