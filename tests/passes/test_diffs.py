"""The diff at a line of a log shows the work of that line's pass, or says whose else."""

import pytest

from ll_lsp.ide.passes.changes import change_at
from ll_lsp.ide.passes.diffs import diff_of, side_by_side
from ll_lsp.model import Document
from tests.passes.support import dumps, faults, line_of, log
from tests.passes.test_attributes_and_debug_info import IN_ANOTHER_SCOPE, SOUND
from tests.passes.test_diff_logs import BODY, entry

FUNCTION = """
    define void @f(i8 %n) {
    entry:
      br label %loop

    loop:
      %a = add i8 %n, 1
      %b = add i8 %n, 2
      %c = add i8 %n, 3
      br label %loop
    }
"""
LOOP = FUNCTION.replace("define void @f(i8 %n) {", "; Preheader:").replace("    }\n", "")
LOOP = LOOP.replace("    loop:", "    ; Loop:\n    loop:")


def diff_at(text, line):
    return diff_of(change_at(Document(text).log, line))


def changed(diff):
    return [line for line in diff.split("\n")[2:] if line[:1] in ("+", "-")]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "operands-swapped",
            ["-  %1 = mul i32 3, 1", "-  %4 = sub i32 %2, %3", "+  %3 = sub i32 %2, %1"],
        ),
        (
            "operand-replaced",
            [
                "-  %4 = load i32, ptr %2, align 4",
                *("-  %5 = sdiv i32 %0, %4", "+  %4 = sdiv i32 %0, %1"),
            ],
        ),
    ],
)
def test_a_miscompile_is_not_hidden_by_renumbering(name, lines):
    text = log(name)
    assert changed(diff_at(text, line_of(text, "define", "Dump After"))) == lines


def test_the_diff_at_a_wrong_attribute_or_a_dropped_location():
    for name, wanted in ("wrong-attribute", "memory(read)"), ("location-dropped", "%2 = call "):
        [fault] = faults(log(name))
        added = [line for line in changed(diff_at(log(name), fault.place.line)) if line[0] == "+"]
        assert any(wanted in line for line in added)


def test_a_pass_that_changes_only_metadata():
    text = dumps("At Start", SOUND, "After BadPass on f", IN_ANOTHER_SCOPE)
    [fault] = faults(text)
    assert "+  %2 = call i32 @g(i32 noundef %0), !dbg !26" in diff_at(text, fault.place.line)


def test_a_pass_that_changes_only_a_group():
    text = dumps("At Start", SOUND, "After BadPass on f", SOUND.replace('"generic"', '"znver4"'))
    assert "znver4" in "".join(changed(diff_at(text, line_of(text, "define", "BadPass"))))


def test_passes_over_a_loop():
    first = LOOP.replace("%n, 1", "%n, 7")
    second = first.replace("%n, 2", "%n, 8")
    last = FUNCTION.replace("%n, 1", "%n, 7").replace("%n, 2", "%n, 8").replace("%n, 3", "%n, 9")
    unit = "on loop %loop in function f"
    text = dumps(
        *("At Start", FUNCTION, f"After APass {unit}", first, f"After BPass {unit}", second),
        *(
            f"After CPass {unit}",
            second.replace("loop", "other").replace("entry", "more"),
            "After DPass on f",
            last,
        ),
    )
    a, b, c, d = (diff_at(text, line_of(text, "%a", f"{name}Pass")) for name in "ABCD")
    assert changed(a) == ["-  %a = add i8 %n, 1", "+  %a = add i8 %n, 7"]
    assert changed(b) == ["-  %b = add i8 %n, 2", "+  %b = add i8 %n, 8"]
    assert "spans" not in a + b
    assert "(the diff spans APass, BPass, CPass)\n" in c
    assert "(the diff spans APass, BPass, CPass, DPass)\n" in d


def test_machine_ir_is_compared_as_text_without_slot_indexes():
    head = "# Machine code for function f: IsSSA\n\n"
    before = f"{head}bb.0:\n  %0:gr32 = COPY $edi\n  RET %0\n\n# End machine code for function f.\n"
    after = before.replace("bb.0:\n  %0", "0B\tbb.0:\n16B\t  %0").replace(
        "  RET %0", "32B\t  RET %1"
    )
    text = f"# *** IR Dump After A (a) ***:\n{before}# *** IR Dump After B (b) ***:\n{after}"
    line = line_of(text, "RET %1")
    assert changed(diff_at(text, line)) == ["-  RET %0", "+  RET %1"]
    old, new = side_by_side(change_at(Document(text).log, line))
    assert old.replace("RET %0", "RET %1") == new


def test_a_diff_of_llvms_loses_its_renumbering():
    after = BODY.replace("  %3 = add i32 %0, 1\n", "  %3 = xor i32 %0, 5\n  %4 = add i32 %0, 1\n")
    after = after.replace("%4 = mul i32 %3", "%5 = mul i32 %4").replace("ret i32 %4", "ret i32 %5")
    text = entry("APass on f", BODY, after)
    assert changed(diff_at(text, line_of(text, "xor"))) == ["+  %3 = xor i32 %0, 5"]


def call_changed(old, new, mark=""):
    body = "define void @f() {{\n  call void {}\n  ret void\n}}\n"
    first = "; *** IR Dump Before APass on f ***" if mark else "*** IR Dump At Start ***"
    return f"{first}\n{body.format(old)}{mark}*** IR Dump After APass on f ***\n{body.format(new)}"


@pytest.mark.parametrize("mark", ["", "; "])
def test_a_number_in_a_string_is_not_that_of_a_group(mark):
    text = call_changed('asm "mov r0, #1", ""()', 'asm "mov r0, #2", ""()', mark)
    assert changed(diff_at(text, 7))[1] == '+  call void asm "mov r0, #2", ""()'


def test_print_changed_is_believed_where_only_a_group_differs():
    text = call_changed("@g() #1", "@g() #2")
    assert changed(diff_at(text, 7)) == ["-  call void @g() #1", "+  call void @g() #2"]
    assert "`-print-module-scope` would show how" in diff_at(text, 7)
    old, new = side_by_side(change_at(Document(text).log, 7))
    assert "#1" in old and "#2" in new
    assert not Document(call_changed("@g() #1", "@g() #2", "; ")).log.steps[-1].changed
