-- Drives `git fact lsp` as a user would, and prints what the editor then shows.

local function wait(what, is_done)
  assert(vim.wait(60000, is_done, 10), 'gave up waiting for ' .. what)
end

local function say(text)
  io.stdout:write(text, '\n')
end

local page = vim.api.nvim_get_current_buf()
wait('the server', function() return #vim.lsp.get_clients({ bufnr = page }) == 1 end)

vim.cmd('substitute/0.04/0.09/')
wait('a diagnostic', function() return #vim.diagnostic.get(page) == 1 end)
local found = vim.diagnostic.get(page)[1]
say(('diagnostic %s at %d:%d'):format(found.code, found.lnum, found.col))

vim.fn.search('0.09')
vim.lsp.buf.hover()
wait('a hover', function() return vim.b[page].lsp_floating_preview ~= nil end)
local popup = vim.api.nvim_win_get_buf(vim.b[page].lsp_floating_preview)
say('hover ' .. table.concat(vim.api.nvim_buf_get_lines(popup, 0, 2, true), ' | '))

vim.lsp.buf.code_action({ apply = true })
wait('the fix', function() return #vim.diagnostic.get(page) == 0 end)
say('fixed ' .. vim.api.nvim_get_current_line())

vim.o.hidden = true
vim.lsp.buf.definition()
wait('the jump', function() return vim.api.nvim_get_current_buf() ~= page end)
say(('jumped to %s:%d:%d'):format(vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.col('.')))
