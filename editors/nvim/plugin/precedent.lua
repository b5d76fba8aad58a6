-- Defines :Precedent. The rest is loaded on first use.

-- Neovim gives transcripts no type, and a server attaches by type.
vim.filetype.add({ extension = { vtt = 'vtt' } })

vim.api.nvim_create_user_command('Precedent', function(call)
  require('precedent.command').run(call.fargs)
end, {
  desc = 'Ask Precedent, the language server that remembers',
  nargs = '*',
  complete = function(lead, line, cursor)
    return require('precedent.command').complete(lead, line:sub(1, cursor))
  end,
})
