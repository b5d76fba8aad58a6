-- :Precedent answers, and the reason for an edit in a review file.

local server = require('precedent.server')

local M = {}

M.ACTIONS = { 'approve', 'fill', 'learn', 'note', 'write' }

---The files that are named, else the buffer's.
---@param words string[]
---@return string[]
local function paths(words)
  return vim.tbl_map(function(word)
    return vim.fn.fnamemodify(vim.fn.expand(word), ':p')
  end, #words > 0 and words or { '%' })
end

---@param client vim.lsp.Client
---@param words string[]
function M.run(client, words)
  local action, rest = words[1], vim.list_slice(words, 2)
  if not action then
    return vim.ui.select(M.ACTIONS, { prompt = 'Precedent answers' }, function(choice)
      if choice then
        M.run(client, { choice })
      end
    end)
  elseif not vim.list_contains(M.ACTIONS, action) then
    return server.warn('answers takes one of ' .. table.concat(M.ACTIONS, ', '))
  end
  local argument = { paths = paths({}), all = true, out = rest[1] and paths(rest)[1] }
  if action == 'note' and #rest == 0 then
    return vim.ui.input({ prompt = 'The standing note: ' }, function(text)
      if text and vim.trim(text) ~= '' then
        M.run(client, { action, text })
      end
    end)
  elseif action == 'note' then
    argument = { text = table.concat(rest, ' ') }
  elseif action == 'learn' or action == 'fill' then
    argument = { paths = paths(rest) }
  end
  server.execute(client, 'precedent.answers.' .. action, argument, function(result)
    local remarks = action == 'learn' and vim.list_extend(result.expiring, result.notes) or {}
    if #remarks > 0 then
      server.warn(table.concat(remarks, '. '))
    elseif action == 'note' then
      vim.notify('Noted.')
    end
    -- Filling again rewrites a review file that may be open.
    vim.cmd.checktime()
  end)
end

---Carries out the action or the lens that approves an answer.
---@param command lsp.Command
---@param context { client_id: integer }
function M.approve(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local argument = command.arguments[1] --[[@as { askReason: boolean? }]]
  if not argument.askReason then
    return server.execute(client, command.command, argument)
  end
  vim.ui.input({ prompt = 'Why was the answer changed? ' }, function(reason)
    if reason then
      server.execute(client, command.command, vim.tbl_extend('force', argument, { reason = reason }))
    end
  end)
end

return M
