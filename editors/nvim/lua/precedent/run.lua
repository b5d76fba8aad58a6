-- Running a file with the tutor, in a terminal buffer so that the program can read input.

local server = require('precedent.server')

local M = {}

---@param buffer integer
---@param arguments string[] the program's arguments, or `--` and a whole command
function M.run(buffer, arguments)
  if not server.is_installed() then
    return
  end
  local file, command = vim.api.nvim_buf_get_name(buffer), { server.binary(), 'run' }
  if arguments[1] ~= '--' then
    if file == '' or not vim.list_contains({ 'python', 'java' }, vim.bo[buffer].filetype) then
      return server.warn('open a saved Python or Java file to run, or use :Precedent run -- COMMAND')
    end
    vim.api.nvim_buf_call(buffer, vim.cmd.update)
    table.insert(command, file)
  end
  local options = {
    term = true,
    cwd = server.folder_of(buffer) or vim.fn.fnamemodify(file, ':p:h'),
    env = server.status and { PRECEDENT_LEARNER = tostring(server.status.learner) },
  }
  require('precedent.show').enter_window('precedent_run', 'botright 15split')
  vim.fn.jobstart(vim.list_extend(command, arguments), options)
  vim.cmd.startinsert()
end

return M
