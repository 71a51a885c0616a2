-- What neovim_test.py does in Neovim: keys go in, and what Neovim then holds is checked.
local function expect(what, wanted, look)
  local function holds() return vim.deep_equal(look(), wanted) end
  assert(vim.wait(60000, holds, 10), ('%s: %s'):format(what, vim.inspect(look())))
end

local function press(keys) vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false) end

-- The line as it is drawn.
local function drawn(number)
  return function()
    local line = vim.fn.getline(number)
    for _, found in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
      local at = found.inlay_hint.position
      if at.line == number - 1 then
        return line:sub(1, at.character) .. ' ' .. found.inlay_hint.label .. line:sub(at.character + 1)
      end
    end
    return line
  end
end

vim.cmd.edit('solve.c')
expect('a hint', '    sort(cells); ██████ 60%', drawn(2))
expect('a finding', { 2 }, function() return vim.tbl_map(function(each) return each.lnum end, vim.diagnostic.get(0)) end)
expect('a lens', 'step: 900 ms, 90% of cpu', function()
  return vim.tbl_get(vim.lsp.codelens.get({ bufnr = 0 }), 1, 'lens', 'command', 'title')
end)

press('ggO// 🐌<Esc>')
expect('a moved hint', '    sort(cells); ██████ 60%', drawn(3))
press('3Gf(a𝐱重<Esc>')
press('A // 🐌<Esc>')
expect('a stale hint', '    sort(𝐱重cells); // 🐌 ██████ 60% (stale)', drawn(3))
press('uu')
expect('an undone edit', '    sort(cells); ██████ 60%', drawn(3))

for _, line in ipairs({ 3, 4 }) do
  press('gg]h')
  expect('the next hottest line', line, function() return vim.fn.line('.') end)
end

press('K')
expect('a hover', true, function()
  local window = vim.b.lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false) or {}
  return table.concat(lines):find('33% of step', 1, true) ~= nil
end)

press('\\m')
expect('another metric', 'void walk(node *n) { walk(grow(n)); } ██████████ 100%', drawn(9))
press('\\m')
expect('the first metric', '    sort(cells); ██████ 60%', drawn(3))

local told = false
vim.lsp.handlers['linecost/profileChanged'] = function(_, profile) told = not profile.complete end
vim.cmd.enew()
assert(os.rename('half', 'linecost.lcp'))
expect('a new profile', true, function() return told end)
vim.cmd.buffer('solve.c')
expect('its hints, in a buffer that was hidden', '    sort(cells); ██████████ 100%', drawn(3))
print('all steps passed')
