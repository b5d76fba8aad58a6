-- Finding, starting and calling the server.

local M = {}

---@class precedent.Status
---@field indexing boolean
---@field findings integer
---@field notes string[]
---@field learner boolean
---@field shown string[]
---@field off string[]
---@field indexed string

---@type precedent.Status?
M.status = nil

---@type { count: integer, urgent: boolean, first: string?, text: string }?
M.brief = nil

-- The plugin lives in editors/nvim of a checkout, from which the server can be built.
local checkout = vim.fs.normalize(vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h:h'))

M.install_command = 'cargo install --locked --path ' .. vim.fn.shellescape(checkout)

---@return string?
function M.binary()
  local cmd = (vim.lsp.config.precedent or {}).cmd
  local candidates = type(cmd) == 'table' and { cmd[1] }
    or {
      'precedent',
      checkout .. '/target/release/precedent',
      '~/.cargo/bin/precedent',
      '~/.local/bin/precedent',
    }
  for _, candidate in ipairs(candidates) do
    local path = vim.fn.exepath(vim.fs.normalize(candidate))
    if path ~= '' then
      return path
    end
  end
end

---Says once how to install the server if it is missing.
---@return boolean
function M.is_installed()
  if not M.binary() then
    vim.notify_once(
      "Precedent's server was not found. Install it with:\n" .. M.install_command,
      vim.log.levels.WARN
    )
  end
  return M.binary() ~= nil
end

---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
function M.start(dispatchers)
  return vim.lsp.rpc.start({ M.binary(), 'lsp' }, dispatchers)
end

---The working directory where it holds the file, so that the editor and a shell there share one memory.
---The server finds the root from it. Nil for a lone file, which starts no scan.
---@param buffer integer
---@return string?
function M.folder_of(buffer)
  local file, cwd = vim.api.nvim_buf_get_name(buffer), vim.fs.normalize(vim.fn.getcwd())
  local is_project = cwd ~= vim.fs.normalize('~') and cwd ~= vim.fs.dirname(cwd)
  if is_project and (file == '' or vim.bo[buffer].buftype ~= '' or vim.fs.relpath(cwd, file)) then
    return cwd
  end
  return vim.fs.root(buffer, '.git') or vim.fs.root(buffer, 'precedent.toml')
end

---The buffer's client, else one for its folder, which is started if need be.
---@return vim.lsp.Client?
function M.client()
  ---@type vim.lsp.Client?
  local attached = vim.lsp.get_clients({ name = 'precedent', bufnr = 0 })[1]
  local client = attached or vim.lsp.get_client_by_id(vim.b.precedent_client or -1)
  if client or not M.is_installed() then
    return client
  end
  local config = vim.tbl_extend('force', vim.lsp.config.precedent, {})
  config.root_dir = M.folder_of(vim.api.nvim_get_current_buf())
  client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
  local is_ready = client and vim.wait(10000, function()
    return client.initialized == true
  end, 10)
  return is_ready and client or nil
end

---Runs a command of the server. A failure is shown to the user.
---@param client vim.lsp.Client
---@param command string
---@param argument table
---@param on_result? fun(result: any)
function M.execute(client, command, argument, on_result)
  local uri = client.attached_buffers[vim.api.nvim_get_current_buf()] and vim.uri_from_bufnr(0) or nil
  local params =
    { command = command, arguments = { vim.tbl_extend('keep', vim.empty_dict(), argument, { uri = uri }) } }
  client:request('workspace/executeCommand', params, function(failure, result)
    if failure then
      M.warn(failure.message)
    elseif on_result then
      on_result(result)
    end
  end)
end

---@param message string
function M.warn(message)
  vim.notify('Precedent: ' .. message, vim.log.levels.WARN)
end

return M
