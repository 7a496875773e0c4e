from tests.cli.command import ll_lsp

SORT, COUNT = "@_ZN4shop4Cart4sortEv", "@_ZN4shop5countE"
BEFORE = f"define void {SORT}() {{\n  store i8 0, ptr {COUNT}\n  ret void\n}}\n"
AFTER = f"define void {SORT}() {{\n  ret void\n}}\n"
GLOBAL = f"{COUNT} = global i8 0\n"


def test_effects(tmp_path):
    (tmp_path / "a.ll").write_text(GLOBAL + BEFORE)
    assert ll_lsp("effects", "a.ll:3", cwd=tmp_path).out.startswith("Writes shop::count.")
    assert ll_lsp("effects", "a.ll:3", "--format", "json", cwd=tmp_path).json["writes"] == [COUNT]


def test_the_summary_of_a_diff(tmp_path):
    (tmp_path / "a.ll").write_text(GLOBAL + BEFORE)
    (tmp_path / "b.ll").write_text(GLOBAL + AFTER)
    summary = ll_lsp("diff", "a.ll", "b.ll", "--summary", cwd=tmp_path).out
    assert f"  Cart::sort ({SORT})\n" in summary


def test_a_pass_log(tmp_path):
    banner = f"; *** IR Dump After {{}} on {SORT[1:]} ***\n"
    (tmp_path / "log").write_text(banner.format("A") + BEFORE + banner.format("B") + AFTER)
    assert "B  Cart::sort 2 -> 1" in ll_lsp("passes", "log", cwd=tmp_path).out
    dumps = ll_lsp("passes", "log", "--format", "json", cwd=tmp_path).json["dumps"]
    assert dumps[-1]["functions"][0]["function"] == SORT
