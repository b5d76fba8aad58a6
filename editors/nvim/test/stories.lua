-- What users do in real Neovim, with the plugin on the runtime path and one line of set-up.
-- Run it through tests/editors.

local plugin = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')
local scratch = assert(arg[1], 'name a scratch folder')
local notices = {}

vim.g.loaded_python3_provider = 0
vim.o.swapfile = false
vim.env.PRECEDENT_HOME = scratch .. '/home'
for name in pairs(vim.fn.environ()) do
  if name:match('^PRECEDENT_L') then
    vim.env[name] = nil
  end
end
---@diagnostic disable-next-line: duplicate-set-field
vim.notify = function(message)
  table.insert(notices, message)
end
vim.opt.runtimepath:append(plugin)
vim.lsp.enable('precedent')

local function wait(what, is_true)
  local value
  local came = vim.wait(tonumber(vim.env.PATIENCE_MS) or 90000, function()
    value = is_true()
    return value and true or false
  end, 10)
  assert(came, 'never saw ' .. what)
  return value
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local function see(text)
  wait(('%q in the current window'):format(text), function()
    return text_of(0):find(text, 1, true)
  end)
end

local function see_notice(text)
  wait(('the notice %q'):format(text), function()
    return table.concat(notices, '\n'):find(text, 1, true)
  end)
end

local function go_to(text)
  vim.cmd('normal! gg')
  assert(vim.fn.search('\\V' .. text, 'c') > 0, 'cannot find ' .. text)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mx', false)
end

local function diagnostic(text)
  return vim.iter(vim.diagnostic.get(0)):find(function(found)
    return (found.code .. ' ' .. found.message):find(text, 1, true) ~= nil
  end)
end

local function see_diagnostic(text)
  return wait('a diagnostic with ' .. text, function()
    return diagnostic(text)
  end)
end

local function see_lens(text)
  return wait('a lens with ' .. text, function()
    return vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })):find(text, 1, true)
  end)
end

local function pick(text)
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, options, on_choice)
    on_choice(vim.iter(items):find(function(item)
      return (options.format_item or tostring)(item):find(text, 1, true) ~= nil
    end))
  end
end

local function reply(...)
  local replies = { ... }
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.input = function(_, on_confirm)
    on_confirm(table.remove(replies, 1))
  end
end

local function enter(folder)
  vim.cmd('silent! only! | silent! %bwipeout!')
  vim.fn.mkdir(scratch .. '/' .. folder, 'p')
  vim.cmd.cd(scratch .. '/' .. folder)
end

local function open_course(folder)
  enter(folder)
  vim.fn.system({ 'cp', '-R', plugin .. '/../../examples/campus/.', '.' })
  vim.cmd.edit(vim.fn.glob('**/Course.java'))
end

local function remove_description()
  go_to('String description')
  vim.cmd('normal! dd')
  return see_diagnostic('E-Learning App depends on description')
end

local stories = {}
local function story(name, play)
  table.insert(stories, { name = name, play = play })
end

story('a missing server is met with the command that installs it', function()
  enter('missing')
  local usual = vim.lsp.config.precedent.cmd
  vim.lsp.config('precedent', { cmd = { scratch .. '/nowhere', 'lsp' } })
  vim.cmd.edit('a.py')
  vim.cmd('Precedent apis')
  vim.lsp.config('precedent', { cmd = usual })
  see_notice('cargo install --locked --path')
end)

story('remove a field, see the warning, apply the fix and see it clear', function()
  open_course('fix')
  see_lens('E-Learning App')
  local before = text_of(0)
  local warning = remove_description()
  assert(warning.severity == vim.diagnostic.severity.WARN and vim.bo.modified)
  wait('the status line', function()
    return require('precedent').status() == 'Precedent 1'
  end)

  vim.fn.cursor(warning.lnum + 1, warning.col + 1)
  pick('Restore')
  vim.lsp.buf.code_action()
  wait('the warning clear', function()
    return text_of(0) == before and #vim.diagnostic.get() == 0
  end)
end)

story('go from a URL and a key to their API, complete a key, and rename on the wire', function()
  open_course('navigate')
  see_lens('E-Learning App')
  local function follow(file, text, target)
    vim.cmd.edit(vim.fn.glob('**/' .. file))
    wait('the server', function()
      return vim.lsp.get_clients({ name = 'precedent', bufnr = 0 })[1]
    end)
    go_to(text)
    vim.lsp.buf.definition()
    wait(target, function()
      return vim.fn.expand('%:t') == target
    end)
  end
  follow('client.py', 'courses/', 'CourseController.java')
  follow('catalog.py', 'description', 'Course.java')
  assert(vim.fn.getline('.'):find('String description'))

  vim.lsp.buf.workspace_symbol('get courses')
  see('GET /courses/{id}')
  vim.cmd.cclose()

  vim.cmd.edit(vim.fn.glob('**/client.py'))
  vim.fn.append('$', 'fetch("/coursse")')
  see_diagnostic('Did you mean GET /courses?')
  vim.cmd('silent undo')

  vim.cmd.edit(vim.fn.glob('**/catalog.py'))
  go_to('"\\zsdescription')
  local offered = vim.lsp.buf_request_sync(
    0,
    'textDocument/completion',
    vim.lsp.util.make_position_params(0, 'utf-8'),
    10000
  )
  assert(vim.inspect(offered):find('label = "credits"', 1, true), vim.inspect(offered))

  vim.cmd.edit(vim.fn.glob('**/Course.java'))
  go_to('String \\zsdescription')
  pick('on the wire')
  reply('summary')
  vim.lsp.buf.code_action()
  see_notice('Renamed Course.description to summary on the wire, in 2 files')
  see('"summary"')
  assert(text_of(vim.fn.bufnr('catalog.py')):find('course["summary"]', 1, true))
  vim.cmd('Precedent map')
  see('E-Learning App')
  assert(vim.bo.filetype == 'markdown')
end)

story('waive a break, with a reason and a last day', function()
  open_course('waive')
  see_lens('E-Learning App')
  local warning = remove_description()
  vim.fn.cursor(warning.lnum + 1, warning.col + 1)
  pick('Waive')
  reply('the app is retired', 'some day')
  vim.lsp.buf.code_action()
  see_notice('`some day` is no date')
  reply('the app is retired', '30 June 2099')
  vim.lsp.buf.code_action()
  see_notice('for E-Learning App until 2099-06-30')
  wait('the warning clear', function()
    return #vim.diagnostic.get() == 0
  end)
  assert(vim.list_contains(vim.fn.readfile('precedent.toml'), 'reason = "the app is retired"'))
end)

story('ask for an explanation and read it in a split', function()
  open_course('explain')
  see_lens('E-Learning App')
  vim.fn.cursor(remove_description().lnum + 1, 1)
  vim.cmd('Precedent explain')
  see('E-Learning App')
  assert(vim.bo.filetype == 'markdown' and vim.fn.winnr('$') == 2)
  vim.cmd('Precedent analyze drop the title field from Course API')
  see('title')
  see('This may break')
  vim.cmd('Precedent ask who uses the description?')
  see('The best evidence')
  assert(vim.fn.winnr('$') == 2, 'each page should take the place of the last')
end)

story('consumers go to the quickfix list, and the views reach the source and the memory', function()
  open_course('views')
  see_lens('E-Learning App')
  go_to('String \\zsdescription')
  vim.cmd('Precedent consumers')
  local items = wait('the quickfix list', function()
    return vim.bo.buftype == 'quickfix' and vim.fn.getqflist()
  end)
  assert(vim.fn.bufname(items[1].bufnr):match('%.py$') and items[1].text:find('description'))
  vim.cmd.cclose()

  pick('Course.description')
  vim.cmd('Precedent remember Mobile App')
  see_notice('Mobile App')
  vim.cmd('Precedent apis')
  see('Mobile App')
  go_to('description')
  press('<CR>')
  assert(vim.fn.expand('%:t') == 'Course.java' and vim.fn.getline('.'):find('description'))

  vim.cmd('Precedent memory mobile')
  see('Mobile App')
  go_to('Mobile App')
  press('K')
  see('Timeline')
  press('q')
  vim.cmd('Precedent memory mobile')
  see('Mobile App')
  go_to('Mobile App')
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.fn.confirm = function()
    return 1
  end
  local forgotten = vim.trim(vim.fn.getline('.'))
  press('D')
  see_notice('Forgot')
  wait('the row go', function()
    return not text_of(0):find(forgotten, 1, true)
  end)
end)

story('fail a run, type the mistake again and see the hint', function()
  enter('lab')
  vim.fn.writefile({ 'marks = [int(input("Mark: "))]', 'print(marks[len(marks)])' }, 'lab1.py')
  vim.cmd.edit('lab1.py')
  vim.cmd('Precedent run')
  see('Mark:')
  vim.fn.chansend(vim.bo.channel, '7\n')
  see('IndexError')
  vim.cmd('stopinsert | wincmd p | edit lab2.py')
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { 'names = ["Ada"]', 'last = names[len(names)]', '' })
  local hint = see_diagnostic('tutor/index-past-end')
  assert(hint.lnum == 1 and hint.user_data.lsp.relatedInformation[1].location.uri:match('lab1%.py$'))

  vim.cmd('Precedent mistakes')
  see('lab1.py')
end)

story('be told once of a deadline, see it in the brief, and mark it done', function()
  enter('term')
  local lines = { 'BEGIN:VCALENDAR', 'BEGIN:VEVENT', 'UID:event-assignment-1', 'SUMMARY:Essay [ENG101]' }
  vim.list_extend(
    lines,
    { 'DTSTART:' .. os.date('%Y%m%d', os.time() + 86400), 'END:VEVENT', 'END:VCALENDAR' }
  )
  vim.fn.writefile(lines, 'canvas.ics')
  vim.cmd('Precedent calendar canvas.ics')
  see_notice('Added canvas: 1 event')
  see_notice('Essay (ENG101): due tomorrow')
  assert(require('precedent').status():find('[1 today!]', 1, true))
  vim.cmd('Precedent profile intrest chess')
  see_notice('`intrest` is none of interest')
  vim.cmd('Precedent profile interest machine learning, chess')
  see_notice('You are interested in machine learning and chess')

  vim.cmd('Precedent brief')
  see('due tomorrow')
  go_to('Essay')
  pick('done')
  press('a')
  wait('the deadline to go', function()
    return not text_of(0):find('ENG101') and not require('precedent').status():find('today')
  end)
  vim.cmd('Precedent brief why')
  see('fresher mode until')
end)

story('fill a form, type into its gap, and write it back', function()
  enter('answers')
  vim.fn.writefile({ 'Employees: 46' }, 'profile.md')
  vim.fn.writefile({ 'Question,Answer', 'Headcount,', 'Do you offer escrow?,' }, 'form.csv')
  vim.cmd('Precedent answers learn profile.md')
  see_notice('Learnt from 1 file')
  pick('note')
  reply('be brief')
  vim.cmd('Precedent answers')
  see_notice('Noted')
  vim.cmd('Precedent answers fill form.csv')
  local gap = see_diagnostic('answer/gap')
  vim.fn.setline(gap.lnum + 3, 'Yes, on request.')
  see_diagnostic('answer/unrecorded')
  vim.cmd('silent write')
  see_lens('1 approved')
  vim.cmd('Precedent answers approve')
  see_lens('2 approved')
  vim.cmd('Precedent answers write')
  wait('the copy', function()
    return vim.fn.filereadable('form.filled.csv') == 1
  end)
  assert(vim.fn.readfile('form.filled.csv')[3] == 'Do you offer escrow?,"Yes, on request."')

  go_to('\\^46')
  vim.fn.setline('.', '47')
  see_diagnostic('answer/unrecorded')
  pick('Record this edit')
  reply('one has joined')
  vim.lsp.buf.code_action()
  wait('the edit recorded', function()
    return not diagnostic('answer/unrecorded')
  end)
  assert(vim.fn.system({ 'precedent', 'memory', 'export' }):find('one has joined'))
end)

story("remember a meeting's promises, close one, and be briefed", function()
  enter('promises')
  vim.fn.writefile({}, 'precedent.toml')
  vim.fn.writefile({ 'WEBVTT', '', '00:01.000 --> 00:03.000' }, '2020-09-29.vtt')
  vim.cmd.edit('2020-09-29.vtt')
  vim.fn.append('$', "<v Dana Lee>I'll send the deck by Friday.</v>")
  wait('the server', function()
    return vim.lsp.get_clients({ name = 'precedent', bufnr = 0 })[1]
  end)
  vim.cmd('Precedent promises add')
  see_diagnostic('promise/overdue Dana Lee promised to send the deck by 2 Oct 2020')
  wait('the date beside it', function()
    return vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 })):find('Fri 2 Oct 2020', 1, true)
  end)
  vim.cmd('Precedent promises')
  see('Overdue')
  go_to('send the deck')
  pick('done')
  press('a')
  see('Done')
  pick('Dana')
  vim.cmd('Precedent promises brief')
  see('1 kept')
end)

story('subcommands complete, and the health check and the help are there', function()
  enter('health')
  assert(vim.deep_equal(vim.fn.getcompletion('Precedent an', 'cmdline'), { 'analyze', 'answers' }))
  assert(vim.deep_equal(vim.fn.getcompletion('Precedent answers f', 'cmdline'), { 'fill' }))
  vim.fn.writefile({}, 'office.ics')
  assert(
    vim.deep_equal(vim.fn.getcompletion('Precedent calendar o', 'cmdline'), { 'optional', 'office.ics' })
  )
  assert(vim.deep_equal(vim.fn.getcompletion('Precedent promises add o', 'cmdline'), { 'office.ics' }))
  assert(#vim.fn.getcompletion('Precedent ask a', 'cmdline') == 0)
  vim.cmd('silent checkhealth precedent')
  see('OK settings')
  assert(not text_of(0):find('ERROR'), text_of(0))
  vim.cmd.help(':Precedent')
  for _, name in ipairs(vim.fn.getcompletion('Precedent ', 'cmdline')) do
    see(':Precedent ' .. name)
  end
end)

local failures = 0
for _, each in ipairs(stories) do
  notices = {}
  local passed, failure = xpcall(each.play, debug.traceback)
  io.write(('%s Neovim: %s\n'):format(passed and 'ok   ' or 'FAIL ', each.name))
  if not passed then
    failures = failures + 1
    io.write(('%s\nnotices: %s\nthe window:\n%s\n'):format(failure, vim.inspect(notices), text_of(0)))
  end
end
vim.cmd(failures == 0 and 'qall!' or 'cquit')
