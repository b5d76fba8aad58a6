-- What `vim.lsp.enable('precedent')` starts.

local promises = require('precedent.promises')
local server = require('precedent.server')

-- A plugin manager may add this folder to the runtime path after Neovim has loaded its plugins.
vim.cmd.runtime('plugin/precedent.lua')

-- stylua: ignore
local CODE = {
  'java', 'kotlin', 'python', 'go', 'cs', 'razor', 'javascript', 'javascriptreact', 'typescript', 'typescriptreact',
  'vue', 'svelte',
}
-- stylua: ignore
local BESIDE_CODE = {
  'html', 'htmlangular', 'htmldjango', 'jinja', 'jsp', 'yaml', 'yaml.docker-compose', 'yaml.openapi', 'json',
  'jproperties', 'env', 'toml', 'xml', 'groovy', 'requirements', 'dockerfile', 'csv', 'gomod',
}

---Templates, notes and configuration are everywhere, so outside a project they start no server.
---@param buffer integer
---@return boolean
local function is_wanted(buffer)
  local folder = server.folder_of(buffer)
  return vim.list_contains(CODE, vim.bo[buffer].filetype)
    or vim.endswith(vim.api.nvim_buf_get_name(buffer), '.review.md')
    or vim.fs.root(buffer, { '.git', 'precedent.toml' }) ~= nil
    or vim.iter(vim.lsp.get_clients({ name = 'precedent' })):any(function(client)
      return folder ~= nil and client.root_dir == folder
    end)
end

---@type vim.lsp.Config
return {
  cmd = server.start,
  filetypes = vim.iter({ CODE, BESIDE_CODE, promises.NOTES }):flatten():totable(),
  root_dir = function(buffer, on_root)
    if is_wanted(buffer) and server.is_installed() then
      on_root(server.folder_of(buffer))
    end
  end,
  on_attach = function(client, buffer)
    require('precedent.lenses').attach(client, buffer)
    promises.attach(buffer)
  end,
  init_options = { nudges = true },
  handlers = {
    ['precedent/brief'] = function(_, brief)
      server.brief = brief
      vim.cmd.redrawstatus()
    end,
    ['precedent/nudge'] = function(_, nudge)
      vim.notify('Precedent: ' .. nudge.message .. ' See :Precedent brief')
    end,
    ['precedent/status'] = function(_, status)
      server.status = status
      vim.cmd.redrawstatus()
    end,
    ['precedent/changed'] = function(_, _, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('precedent.lenses').refresh_all(client)
      require('precedent.view').refresh(client)
    end,
    -- Neovim's own handler ends each message with a line break, and so asks for Enter after every one.
    ['window/showMessage'] = function(_, params)
      local is_trouble = params.type <= vim.lsp.protocol.MessageType.Warning
      vim.notify(params.message, is_trouble and vim.log.levels.WARN or vim.log.levels.INFO)
    end,
    ['window/showDocument'] = function(_, params, context)
      return { success = require('precedent.show').document(params, context.client_id) }
    end,
  },
  commands = {
    ['precedent.answers.approve'] = function(command, context)
      require('precedent.answers').approve(command, context)
    end,
    ['precedent.promises.add'] = function(_, context)
      promises.add(assert(vim.lsp.get_client_by_id(context.client_id)))
    end,
    ['precedent.showLocations'] = function(command, context)
      local argument = command.arguments[1] --[[@as { locations: lsp.Location[] }]]
      require('precedent.show').locations(command.title, argument.locations, context.client_id)
    end,
    ['precedent.waive'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('precedent.command').waive(client, command.arguments[1] --[[@as table]])
    end,
    ['precedent.renameOnWire'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('precedent.command').rename(client, command.arguments[1] --[[@as table]])
    end,
    ['precedent.run'] = function(_, context)
      require('precedent.run').run(context.bufnr, {})
    end,
  },
}
