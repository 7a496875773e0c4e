import re

import pytest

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


GET, GET_CONST, AREA = "@_ZN3geo1P3getEv", "@_ZNK3geo1P3getEv", "@_ZN3geo4areaEi"
OVERLOADS = [GET, GET_CONST, AREA, "@_ZN3geo4areaEd", '@"_ZZ4mainENK3$_0clEi"']
LABELS = ["P::get", "P::get const", "geo::area(int)", "geo::area(double)", "main::$_0::operator()"]


def returning(name, value):
    return f"define i8 {name}() {{\n  ret i8 {value}\n}}\n"


@pytest.mark.parametrize(("name", "label"), list(zip(OVERLOADS, LABELS, strict=True)))
def test_a_name_in_a_report_can_be_given_back(tmp_path, name, label):
    for file, value in ("a.ll", 0), ("b.ll", 1):
        (tmp_path / file).write_text("".join(returning(f, value * (f == name)) for f in OVERLOADS))
    assert f"  {label} (@" in ll_lsp("diff", "a.ll", "b.ll", "--summary", cwd=tmp_path).out
    assert "+  ret i8 1" in ll_lsp("diff", "a.ll", "b.ll", "--function", label, cwd=tmp_path).out

    log = "".join(
        f"; *** IR Dump After P{value} on {bare} ***\n{returning(each, value)}"
        for value in (0, 1)
        for each in OVERLOADS
        for bare in [each.strip('@"')]
    )
    assert f"P1  {label} 1 -> 1" in ll_lsp("passes", "-", stdin=log).out
    short, mangled = (
        ll_lsp("passes", "-", "--format=json", "--function", each, stdin=log).json
        for each in (label, name)
    )
    assert short == mangled
    assert [dump["functions"][0]["function"] for dump in short["dumps"]] == [name, name]


def test_a_name_that_fits_several_functions_lists_them(tmp_path):
    (tmp_path / "a.ll").write_text("".join(returning(name, 0) for name in OVERLOADS))
    told = ll_lsp("diff", "a.ll", "a.ll", "--function", "area", cwd=tmp_path).err
    assert "`area` fits 2 functions" in told
    assert f"geo::area(int) ({AREA})" in told


def test_a_long_name_that_lost_its_middle_can_be_given_back():
    name = f'@"example.com/{"package/" * 20}Run"'
    log = "".join(f"; *** IR Dump After P{n} ***\n{returning(name, n)}" for n in (0, 1))
    (label,) = re.findall(r"P1  (.*….*) 1 -> 1", ll_lsp("passes", "-", stdin=log).out)
    assert f"P1  {label}" in ll_lsp("passes", "-", "--function", label, stdin=log).out
