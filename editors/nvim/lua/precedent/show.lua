-- Showing what the server sends: pages in a split, and places in the quickfix list.

local M = {}

---@param client_id integer
---@return string
local function encoding(client_id)
  return assert(vim.lsp.get_client_by_id(client_id)).offset_encoding
end

---The window of this tab that has the window variable, or a new split that gets it.
---@param variable string
---@param split string
function M.enter_window(variable, split)
  local window = vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.w[window][variable] == vim.api.nvim_win_get_buf(window)
  end)
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd(split)
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.api.nvim_win_set_buf(0, buffer)
  vim.w[variable] = buffer
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close' })
end

---@param buffer integer
---@param lines string[]
function M.set_lines(buffer, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

---@param file string
---@param client_id integer
local function page(file, client_id)
  M.enter_window('precedent_page', vim.o.columns >= 140 and 'botright vsplit' or 'botright split')
  vim.b.precedent_client = client_id
  -- A page quotes the user's code, which must not set options.
  vim.bo.modeline = false
  M.set_lines(0, vim.fn.readfile(file))
  vim.bo.filetype = 'markdown'
  vim.cmd('setlocal wrap linebreak breakindent conceallevel=2 nonumber norelativenumber nospell')
end

---@param params lsp.ShowDocumentParams
---@param client_id integer
---@return boolean
function M.document(params, client_id)
  -- A jump to a location fails in an empty window, which is where a form is often filled from.
  if vim.endswith(params.uri, '.review.md') then
    vim.cmd.drop(vim.fn.fnameescape(vim.uri_to_fname(params.uri)))
    return true
  end
  if vim.endswith(params.uri, '.md') and not params.selection then
    page(vim.uri_to_fname(params.uri), client_id)
    return true
  end
  return M.location({ uri = params.uri, range = params.selection }, client_id)
end

---@param location lsp.Location
---@param client_id integer
---@return boolean
function M.location(location, client_id)
  return vim.lsp.util.show_document(location, encoding(client_id), { focus = true })
end

---@param title string
---@param locations lsp.Location[]
---@param client_id integer
function M.locations(title, locations, client_id)
  if #locations == 0 then
    return vim.notify('Precedent knows of no line that uses this.')
  end
  vim.fn.setqflist(
    {},
    ' ',
    { title = title, items = vim.lsp.util.locations_to_items(locations, encoding(client_id)) }
  )
  vim.cmd('botright copen')
end

return M
