-- :checkhealth precedent

local M = {}

---@param binary string
local function report_doctor(binary)
  local done = vim.system({ binary, '--format', 'json', 'doctor' }, { text = true }):wait(30000)
  local is_json, report = pcall(vim.json.decode, done.stdout or '', { luanil = { object = true } })
  if not is_json or not report.checks then
    return vim.health.error('`precedent doctor` failed: ' .. vim.trim(done.stderr or ''))
  end
  for _, check in ipairs(report.checks) do
    ---@type fun(message: string, advice?: string)
    local say = ({ ok = vim.health.ok, warning = vim.health.warn, error = vim.health.error })[check.status]
      or vim.health.info
    say(check.name .. ': ' .. check.message, check.fix)
  end
end

function M.check()
  vim.health.start('Precedent')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  local server = require('precedent.server')
  local binary = server.binary()
  if not binary then
    return vim.health.error('The server was not found', 'Install it with: ' .. server.install_command)
  end
  vim.health.ok(vim.trim(vim.fn.system({ binary, '--version' })) .. ' at ' .. binary)
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('precedent') then
    vim.health.warn('It is not enabled', "Add vim.lsp.enable('precedent') to your configuration")
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'precedent' })) do
    vim.health.ok('Running for ' .. (client.root_dir or 'lone files'))
  end
  for _, note in ipairs(server.status and server.status.notes or {}) do
    vim.health.warn(note)
  end
  vim.health.start('precedent doctor')
  report_doctor(binary)
end

return M
