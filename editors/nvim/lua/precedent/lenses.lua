-- Keeping Precedent's code lenses fresh, without switching on any other server's.

local M = {}

local PAUSE_MS = 200
local namespace = vim.api.nvim_create_namespace('precedent.lenses')

---From Neovim 0.12, lenses are on or off for all of a buffer's servers. While they are off, ours are drawn here.
---@param buffer integer
---@param lenses lsp.CodeLens[]
local function draw(buffer, lenses)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  ---@diagnostic disable-next-line: undefined-field
  for _, lens in ipairs(vim.lsp.codelens.is_enabled({ bufnr = buffer }) and {} or lenses) do
    local mark =
      { virt_text = { { lens.command.title, 'LspCodeLens' } }, hl_mode = 'combine', strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, lens.range.start.line, 0, mark)
  end
end

---@param client vim.lsp.Client
---@param buffer integer
local function refresh(client, buffer)
  if vim.g.precedent_lenses == false or not client.attached_buffers[buffer] or client:is_stopped() then
    return
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
  client:request('textDocument/codeLens', params, function(failure, lenses, context)
    if failure or not vim.api.nvim_buf_is_loaded(buffer) then
      return
    elseif vim.fn.has('nvim-0.12') == 1 then
      draw(buffer, lenses or {})
    else
      vim.lsp.codelens.on_codelens(nil, lenses or {}, context)
    end
  end, buffer)
end

---@param client vim.lsp.Client
function M.refresh_all(client)
  for buffer in pairs(client.attached_buffers) do
    refresh(client, buffer)
  end
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  local changes = 0
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave', 'BufEnter' }, {
    group = vim.api.nvim_create_augroup('precedent.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = function()
      changes = changes + 1
      local this = changes
      vim.defer_fn(function()
        if this == changes then
          refresh(client, buffer)
        end
      end, PAUSE_MS)
    end,
  })
  -- Neovim counts the buffer as attached only once this callback has returned.
  vim.schedule(function()
    refresh(client, buffer)
  end)
end

return M
