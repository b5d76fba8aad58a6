-- The subcommands of :Precedent.

local server = require('precedent.server')

local M = {}

---What may follow a subcommand.
local WORDS = {
  answers = require('precedent.answers').ACTIONS,
  brief = { 'all', 'friendly', 'why' },
  calendar = { 'optional' },
  profile = { 'allow', 'avoid', 'club', 'forget', 'interest', 'remove' },
  promises = { 'add', 'brief' },
}
local BEFORE_FILES =
  { 'answers fill', 'answers learn', 'answers write', 'calendar', 'calendar optional', 'promises add' }

---@alias precedent.Subcommand fun(client: vim.lsp.Client, words: string[])

---Uses the words of the command line, or asks for them.
---@param words string[]
---@param prompt string
---@param use fun(text: string)
local function with_text(words, prompt, use)
  if #words > 0 then
    return use(table.concat(words, ' '))
  end
  vim.ui.input({ prompt = prompt }, function(text)
    if text and vim.trim(text) ~= '' then
      use(text)
    end
  end)
end

---@param rows precedent.Row[]
---@param found table<string, { api: string, field: string }>
---@return table<string, { api: string, field: string }>
local function fields_in(rows, found)
  for _, row in ipairs(rows) do
    if row.field then
      found[row.field.api .. ': ' .. row.field.field] = row.field
    end
    fields_in(row.children or {}, found)
  end
  return found
end

---@type table<string, precedent.Subcommand>
local subcommands = {}

for _, name in ipairs({ 'apis', 'mistakes', 'memory' }) do
  subcommands[name] = function(client, words)
    require('precedent.view').open(
      client,
      name,
      name == 'memory' and words[1] and table.concat(words, ' ') or nil
    )
  end
end

function subcommands.analyze(client, words)
  with_text(words, 'The change, such as "remove description from Course API": ', function(change)
    server.execute(client, 'precedent.analyze', { change = change })
  end)
end

function subcommands.answers(client, words)
  require('precedent.answers').run(client, words)
end

function subcommands.promises(client, words)
  require('precedent.promises').run(client, words)
end

function subcommands.ask(client, words)
  with_text(words, 'Ask Precedent: ', function(question)
    server.execute(client, 'precedent.ask', { question = question })
  end)
end

---@param result { message: string }
local function report(result)
  vim.notify(result.message)
end

---The code action, with the reason that the protocol cannot ask for.
---@param client vim.lsp.Client
---@param finding table
function M.waive(client, finding)
  with_text({}, 'Why is this break acceptable? ', function(reason)
    vim.ui.input({ prompt = 'Its last day, such as 30 June, or nothing: ' }, function(day)
      if day then
        local waiver = { reason = reason, expires = vim.trim(day) ~= '' and day or nil }
        server.execute(client, 'precedent.waive', vim.tbl_extend('force', finding, waiver), function(result)
          report(result)
          -- precedent.toml may be open.
          vim.cmd.checktime()
        end)
      end
    end)
  end)
end

---The code action, with the new name.
---@param client vim.lsp.Client
---@param field table
function M.rename(client, field)
  with_text({}, ('The new name of %s on the wire: '):format(field.field), function(name)
    server.execute(client, 'precedent.renameOnWire', vim.tbl_extend('force', field, { to = name }), report)
  end)
end

function subcommands.map(client)
  server.execute(client, 'precedent.map', {})
end

function subcommands.brief(client, words)
  if #words == 0 then
    return require('precedent.view').open(client, 'brief')
  end
  local options = {}
  for _, word in ipairs(words) do
    if not vim.list_contains(WORDS.brief, word) then
      return server.warn(('brief takes all, friendly or why, not "%s"'):format(word))
    end
    options[word] = true
  end
  server.execute(client, 'precedent.brief', options)
end

function subcommands.calendar(client, words)
  local optional = words[1] == 'optional' or nil
  local typed = table.concat(words, ' ', optional and 2 or 1)
  -- A feed's address holds a token, which the command line would keep in its history.
  local source = typed ~= '' and typed or vim.fn.inputsecret("The feed's address: ")
  if source ~= '' then
    source = source:find('://', 1, true) and source or vim.fn.fnamemodify(source, ':p')
    server.execute(client, 'precedent.calendar.add', { source = source, optional = optional }, report)
  end
end

function subcommands.deadline(client, words)
  with_text(words, 'What is due, and when: ', function(text)
    server.execute(client, 'precedent.calendar.deadline', { text = text }, report)
  end)
end

function subcommands.profile(client, words)
  local names = { table.concat(words, ' ', 2) }
  server.execute(client, 'precedent.profile', { change = words[1], names = names }, report)
end

function subcommands.consumers(client)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local title = 'Consumers of ' .. vim.fn.expand('<cword>')
  params = vim.tbl_extend('error', params, { context = { includeDeclaration = false } })
  client:request('textDocument/references', params, function(_, locations)
    require('precedent.show').locations(title, locations or {}, client.id)
  end)
end

function subcommands.explain(client, words)
  local on_line = vim.diagnostic.get(
    0,
    { lnum = vim.fn.line('.') - 1, namespace = vim.lsp.diagnostic.get_namespace(client.id) }
  )
  local id = words[1] or vim.tbl_get(on_line, 1, 'user_data', 'lsp', 'data', 'id')
  if not id then
    return server.warn(
      "there is no finding on this line. Move to one, or give a finding's id or a rule's name"
    )
  end
  server.execute(client, 'precedent.explain', { id = id })
end

function subcommands.remember(client, words)
  server.execute(client, 'precedent.view', { view = 'apis' }, function(view)
    local fields = fields_in(view.rows, {})
    if vim.tbl_isempty(fields) then
      return server.warn('no API was found in this workspace')
    end
    vim.ui.select(vim.fn.sort(vim.tbl_keys(fields)), { prompt = 'The field that is used' }, function(choice)
      if not choice then
        return
      end
      with_text(words, 'The application that uses it: ', function(app)
        server.execute(
          client,
          'precedent.remember',
          vim.tbl_extend('error', fields[choice], { app = app }),
          report
        )
      end)
    end)
  end)
end

function subcommands.rescan(client)
  server.execute(client, 'precedent.refresh', {})
end

function subcommands.run(_, words)
  require('precedent.run').run(vim.api.nvim_get_current_buf(), words)
end

---@return string[]
local function names()
  return vim.fn.sort(vim.tbl_keys(subcommands))
end

---@param words string[]
function M.run(words)
  if #words == 0 then
    return vim.ui.select(names(), { prompt = 'Precedent' }, function(name)
      if name then
        M.run({ name })
      end
    end)
  end
  local subcommand = subcommands[words[1]]
  if not subcommand then
    return server.warn(
      ('there is no subcommand "%s". Choose from %s'):format(words[1], table.concat(names(), ', '))
    )
  end
  local client = server.client()
  if client then
    subcommand(client, vim.list_slice(words, 2))
  else
    server.warn('the server is not running. See :checkhealth precedent')
  end
end

---@param lead string
---@param line string the command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local words = vim.api.nvim_parse_cmd(line:sub(1, #line - #lead), {}).args or {}
  local choices = vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, #words == 0 and names() or #words == 1 and WORDS[words[1]] or {})
  local takes_files = vim.list_contains(BEFORE_FILES, table.concat(words, ' ', 1, math.min(#words, 2)))
  return vim.list_extend(choices, takes_files and vim.fn.getcompletion(lead, 'file') or {})
end

return M
