-- The plugin's public functions.

local M = {}

---Text for a status line. It is empty while there is nothing to say.
---@return string
function M.status()
  local status = require('precedent.server').status
  if status and status.indexing then
    return 'Precedent …'
  end
  return status and status.findings > 0 and ('Precedent %d'):format(status.findings) or ''
end

return M
