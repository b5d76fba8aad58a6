-- :Precedent promises, and the dates that are shown beside promises.

local server = require('precedent.server')

local M = {}

M.NOTES = { 'markdown', 'text', 'vtt', 'srt' }

---Saves the buffer first, since unsaved text is never remembered.
---@param client vim.lsp.Client
---@param file? string
function M.add(client, file)
  local path = file and vim.fn.expand(file) or vim.api.nvim_buf_get_name(0)
  if path == '' or not file and vim.bo.buftype ~= '' then
    return server.warn("open a meeting's notes first, or name their file")
  elseif not file then
    vim.cmd('silent update')
  end
  server.execute(
    client,
    'precedent.promises.add',
    { uri = vim.uri_from_fname(vim.fn.fnamemodify(path, ':p')) }
  )
end

---@param client vim.lsp.Client
---@param person? string
local function brief(client, person)
  if person then
    return server.execute(client, 'precedent.promises.brief', { person = person })
  end
  server.execute(client, 'precedent.promises.list', {}, function(result)
    if #result.people == 0 then
      return server.warn('nobody has promised anything yet. Read some notes with :Precedent promises add')
    end
    vim.ui.select(result.people, { prompt = 'Whom are you meeting?' }, function(choice)
      if choice then
        brief(client, choice)
      end
    end)
  end)
end

---@param client vim.lsp.Client
---@param words string[]
function M.run(client, words)
  local rest = words[2] and table.concat(words, ' ', 2)
  if not words[1] then
    require('precedent.view').open(client, 'promises')
  elseif words[1] == 'add' then
    M.add(client, rest)
  elseif words[1] == 'brief' then
    brief(client, rest)
  else
    server.warn('promises takes add, brief, or nothing for the view')
  end
end

---Inlay hints are on or off for all of a buffer's servers, so in code they are left to the user.
---@param buffer integer
function M.attach(buffer)
  if vim.g.precedent_dates ~= false and vim.list_contains(M.NOTES, vim.bo[buffer].filetype) then
    vim.schedule(function()
      if vim.api.nvim_buf_is_loaded(buffer) then
        vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
      end
    end)
  end
end

return M
