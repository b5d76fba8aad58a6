-- The plugin's public functions.

local M = {}

---Text for a status line. It is empty while there is nothing to say.
---@return string
function M.status()
  local server = require('precedent.server')
  local status, brief = server.status, server.brief
  if status and status.indexing then
    return 'Precedent …'
  end
  local findings = status and status.findings > 0 and (' %d'):format(status.findings) or ''
  local today = brief
      and brief.count > 0
      and status
      and vim.list_contains(status.shown, 'brief')
      and (' [%d today%s]'):format(brief.count, brief.urgent and '!' or '')
    or ''
  return findings .. today ~= '' and 'Precedent' .. findings .. today or ''
end

return M
