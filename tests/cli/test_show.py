from tests.cli.command import ll_lsp, write
from tests.reading_samples import NOISY, QUIET


def test_a_module_from_standard_input_keeps_a_stray_byte():
    assert ll_lsp("show", "-", stdin="; \udcff\n" + NOISY) == (0, "; \udcff\n" + QUIET, "")


def test_a_function_with_its_line_numbers_and_its_faulty_line(tmp_path):
    write(tmp_path, {"a.ll": NOISY.replace("%r, !dbg !9", "%r, !dbg !99")})
    run = ll_lsp("show", "a.ll", "--function", "total", "-n", cwd=tmp_path)
    assert run.out.split("\n") == [
        ' 4  define i32 @"shop::total"(i32 %x) {',
        " 5  entry:",
        " 7    %sum = add i32 %x, 1",
        ' 8    %r = call i32 @"shop::twice"(i32 %sum) ; why',
        " 9    ret i32 %r, !dbg !99",
        "10  }",
        "",
    ]


def test_an_unknown_function_gets_a_guess():
    run = ll_lsp("show", "-", "--function", "shop::totl", stdin=NOISY)
    assert (run.status, run.out) == (2, "")
    assert "no function is called `shop::totl` (did you mean `shop::total`" in run.err
