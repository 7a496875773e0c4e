import re

import pytest

from ll_lsp import __version__
from tests.editors.editor import eventually
from tests.editors.samples import CLEAN, LAYOUT, LOST_CONVENTION, TWO_FAULTS, position_of

pytestmark = pytest.mark.editor

NO_SERVER = "vim.g.ll_lsp_enable = false"


def health(neovim):
    neovim.lua('vim.cmd("silent checkhealth ll_lsp")')
    read = "return vim.api.nvim_buf_get_lines(0, 0, -1, true)"
    return eventually(lambda: "\n".join(neovim.lua(read)), lambda text: "module.ll" in text)


def test_a_file_that_starts_with_define_is_llvm(open_in_neovim):
    neovim = open_in_neovim(LOST_CONVENTION, init=NO_SERVER)
    assert neovim.lua("return vim.bo.filetype") == "llvm"
    assert neovim.lua('return vim.lsp.is_enabled("ll_lsp")') is False


def test_a_dotted_name_is_one_word(open_in_neovim):
    neovim = open_in_neovim(LAYOUT, init=NO_SERVER)
    neovim.move_to(position_of("b, label", LAYOUT))
    assert neovim.lua('return vim.fn.expand("<cword>")') == "%a.b"


def test_semantic_tokens_colour_every_word(open_in_neovim):
    neovim = open_in_neovim(LAYOUT)
    words = [
        (match[0], row, match.start())
        for row, line in enumerate(LAYOUT.splitlines())
        for match in re.finditer(r"\w+", line)
    ]
    uncoloured = """
        return vim.tbl_filter(function(word)
          return not vim.iter(vim.lsp.semantic_tokens.get_at_pos(0, word[2], word[3]) or {}):any(function(token)
            local name = "@lsp.type." .. token.type
            return next(vim.api.nvim_get_hl(0, { name = name, link = false }))
              or next(vim.api.nvim_get_hl(0, { name = name .. ".llvm", link = false }))
          end)
        end, ...)"""
    eventually(lambda: neovim.lua(uncoloured, words), lambda left: left == [])


def test_a_lens_lists_the_callers(open_in_neovim):
    neovim = open_in_neovim(LOST_CONVENTION)
    eventually(neovim.diagnostics)
    neovim.lua("""
        local client = vim.lsp.get_clients({ name = "ll_lsp" })[1]
        local document = { textDocument = vim.lsp.util.make_text_document_params() }
        client:request("textDocument/codeLens", document, function(_, lenses)
          client:request("codeLens/resolve", lenses[1], function(_, lens) client:exec_cmd(lens.command) end)
        end)""")
    [call] = eventually(lambda: neovim.lua("return vim.fn.getqflist()"))
    assert call["lnum"] == position_of("call i32", LOST_CONVENTION).line


def test_takes_settings(open_in_neovim):
    init = 'vim.lsp.config("ll_lsp", { settings = { ["ll-lsp"] = { ignore = { "convention-mismatch" } } } })'
    neovim = open_in_neovim(TWO_FAULTS, init=init)
    [error] = eventually(neovim.diagnostics)
    assert "%places" in error.message


def test_health_reports_a_working_setup(open_in_neovim):
    neovim = open_in_neovim(LOST_CONVENTION)
    eventually(neovim.diagnostics)
    report = health(neovim)
    assert __version__ in report
    assert "Attached to" in report
    assert "Previews run LLVM" in report
    assert not re.search("ERROR|WARNING", report)


def test_health_says_what_to_do_without_a_server(open_in_neovim):
    neovim = open_in_neovim(CLEAN, init='vim.lsp.config("ll_lsp", { cmd = { "no-such-server" } })')
    report = health(neovim)
    assert "`no-such-server` was not found" in report
    assert "pipx install" in report
    assert "Not attached to" in report


def test_health_says_what_to_do_without_llvm(open_in_neovim):
    init = 'vim.lsp.config("ll_lsp", { settings = { ["ll-lsp"] = { llvmPath = "absent" } } })'
    neovim = open_in_neovim(LOST_CONVENTION, init=init)
    eventually(neovim.diagnostics)
    assert "set `llvmPath`" in health(neovim)
