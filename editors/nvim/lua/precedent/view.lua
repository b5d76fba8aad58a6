-- The views, as a tree in a side window. The server decides what each holds.

local server = require('precedent.server')
local show = require('precedent.show')

local M = {}

---@class precedent.Row
---@field label string
---@field description? string
---@field icon? string
---@field location? lsp.Location
---@field details? lsp.Command
---@field actions? lsp.Command[]
---@field fact? string
---@field field? { api: string, field: string }
---@field expanded? boolean
---@field children? precedent.Row[]

---@class precedent.View
---@field client vim.lsp.Client
---@field name string
---@field query? string
---@field buffer integer
---@field rows? precedent.Row[]
---@field open table<string, boolean> what the user opened or closed, by the row's path
---@field lines table<integer, { row: precedent.Row, path: string, is_open: boolean }>

local TITLES =
  { brief = 'Brief', apis = 'APIs', mistakes = 'Mistakes', promises = 'Promises', memory = 'Memory' }
local EMPTY = {
  brief = 'Nothing known needs you today. Add a calendar with :Precedent calendar.',
  apis = 'No HTTP API was found. Start Neovim in a folder that holds a service and the applications that call it.',
  mistakes = 'No mistakes yet. Run a Python or Java file with :Precedent run.',
  promises = "No promises yet. Open a meeting's notes and run :Precedent promises add.",
  memory = 'Nothing is remembered yet. Dependencies, analyses and mistakes appear here as Precedent meets them.',
}
local KEYS = '<CR> go  <Tab> fold  K details  a act  D forget  q close'
local HIGHLIGHTS = { warning = 'DiagnosticWarn', pass = 'DiagnosticOk' }
local namespace = vim.api.nvim_create_namespace('precedent.view')

---@type precedent.View?
local current

---@param view precedent.View
local function draw(view)
  local lines = { TITLES[view.name] .. (view.query and ': ' .. view.query or ''), KEYS, '' }
  local marks = { { 0, 0, #lines[1], 'Title' }, { 1, 0, #KEYS, 'Comment' } }
  view.lines = {}

  ---@param rows precedent.Row[]
  ---@param parent string
  ---@param indent string
  local function add(rows, parent, indent)
    for _, row in ipairs(rows) do
      local path = parent .. '/' .. row.label
      local is_open = vim.F.if_nil(view.open[path], row.expanded, false)
      local start = indent .. (not row.children and '  ' or is_open and '▾ ' or '▸ ') .. row.label
      local line = (start .. (row.description and '  ' .. row.description or '')):gsub('%c', ' ')
      table.insert(marks, { #lines, #indent, #start, HIGHLIGHTS[row.icon] })
      table.insert(marks, { #lines, #start, #line, 'Comment' })
      table.insert(lines, line)
      view.lines[#lines] = { row = row, path = path, is_open = is_open }
      add(is_open and row.children or {}, path, indent .. '  ')
    end
  end
  add(view.rows or {}, '', '')
  if #lines == 3 then
    lines[4] = not view.rows and 'Reading the workspace…'
      or view.query and 'Nothing matches.'
      or EMPTY[view.name]
  end

  show.set_lines(view.buffer, lines)
  vim.api.nvim_buf_clear_namespace(view.buffer, namespace, 0, -1)
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(
      view.buffer,
      namespace,
      mark[1],
      mark[2],
      { end_col = mark[3], hl_group = mark[4] }
    )
  end
end

---@type table<string, fun(view: precedent.View, line: { row: precedent.Row, path: string, is_open: boolean })>
local actions = {}

actions['<Tab>'] = function(view, line)
  view.open[line.path] = not line.is_open
  draw(view)
end

actions['K'] = function(view, line)
  local details, field = line.row.details, line.row.field
  if details then
    server.execute(view.client, details.command, details.arguments[1] --[[@as table]])
  elseif field then
    server.execute(
      view.client,
      'precedent.analyze',
      { change = ('remove %s from %s'):format(field.field, field.api) }
    )
  end
end

actions['<CR>'] = function(view, line)
  if not line.row.location then
    return actions[line.row.children and '<Tab>' or 'K'](view, line)
  end
  vim.cmd(vim.fn.winnr('$') == 1 and 'botright vnew' or vim.fn.winnr('#') == 0 and 'wincmd w' or 'wincmd p')
  show.location(line.row.location, view.client.id)
end

actions['a'] = function(view, line)
  if not line.row.actions then
    return
  end
  local function title(action)
    return action.title
  end
  vim.ui.select(line.row.actions, { prompt = line.row.label, format_item = title }, function(action)
    if action then
      server.execute(view.client, action.command, action.arguments[1] --[[@as table]])
    end
  end)
end

actions['D'] = function(view, line)
  local question = ('Forget "%s"? This cannot be undone.'):format(line.row.label)
  if line.row.fact and vim.fn.confirm(question, '&Forget\n&Keep', 2) == 1 then
    server.execute(view.client, 'precedent.memory.forget', { id = line.row.fact }, function(result)
      vim.notify(result.message)
    end)
  end
end

---@param client vim.lsp.Client
function M.refresh(client)
  local view = current
  if view and view.client == client and vim.api.nvim_buf_is_valid(view.buffer) then
    server.execute(client, 'precedent.view', { view = view.name, query = view.query }, function(result)
      view.rows = result.rows
      if vim.api.nvim_buf_is_valid(view.buffer) then
        draw(view)
      end
    end)
  end
end

---@param client vim.lsp.Client
---@param name string
---@param query? string
function M.open(client, name, query)
  show.enter_window(
    'precedent_view',
    ('topleft %dvsplit'):format(math.min(60, math.floor(vim.o.columns / 2)))
  )
  local view = {
    client = client,
    name = name,
    query = query,
    buffer = vim.api.nvim_get_current_buf(),
    open = {},
    lines = {},
  }
  current = view
  vim.b.precedent_client = client.id
  vim.cmd(
    'setlocal filetype=precedent wrap linebreak breakindent breakindentopt=shift:2 cursorline winfixwidth'
  )
  vim.cmd('setlocal nonumber norelativenumber nospell signcolumn=no')
  for key, action in pairs(actions) do
    vim.keymap.set('n', key, function()
      local line = view.lines[vim.fn.line('.')]
      if line then
        action(view, line)
      end
    end, { buffer = view.buffer })
  end
  draw(view)
  M.refresh(client)
end

return M
