"""Faulty pipelines. `write_logs.sh` makes those logs in `logs/` that are of our own passes."""

import random

import pytest

from ll_lsp.model.document import Document
from ll_lsp.passlog.examiner import Examiner
from ll_lsp.workspace import checker
from tests.model.test_incremental import answers, changed, edit_towards
from tests.passes.support import blame, dumps, faults, log, remarks

ANSWERS = {
    "convention-dropped": [("RebuildCallsPass", "@kernel", "convention-mismatch")],
    "address-unlinked": [
        ("PruneAddressesPass", name, "placeholder") for name in ("@kernel", "@total")
    ],
    "argument-dropped": [("DropArgumentPass", "@kernel", "argument-count")],
    "callee-retagged": [("RetagCalleePass", "@kernel", "convention-mismatch")],
    "callee-shown-late": [("RetagCalleePass", "@kernel", "convention-mismatch")],
    "loop-shown-late": [
        ("UnlinkInLoopPass", name, "placeholder") for name in ("@kernel", "@total")
    ],
    "store-hoisted": [("HoistStorePass", "@kernel", "use-not-dominated")],
    "address-forgotten": [("ForgetAddressPass", "@step", "invalid-access")],
    "unlinked-in-loop": [
        ("UnlinkInLoopPass", name, "placeholder") for name in ("@kernel", "@total")
    ],
    "bracketed": [("DropArgumentPass", "@kernel", "argument-count")],
    "culprit-not-dumped": [("gap", "@kernel", "argument-count")],
    "culprit-only-numbered": [("gap", "@kernel", "argument-count")],
    "crash": [("PeekCalleePass", "@step", "pass-crash")],
    "crash-dump-only": [("PeekCalleePass", "@step", "pass-crash")],
}
STEP = "define internal fastcc void @step() {\n  ret void\n}\n"


def kernel(*body, name="kernel"):
    return "".join(
        [
            f"define void @{name}(ptr %p, i1 %c) {{\n",
            *(f"{'  ' * (not line.endswith(':'))}{line}\n" for line in body),
            "  ret void\n}\n",
        ]
    )


def module(*functions):
    return "; ModuleID = 'k.ll'\n\n" + "\n".join(functions)


SOUND, LOST = kernel("call fastcc void @step()"), kernel("call void @step()")


@pytest.mark.parametrize("name", ANSWERS)
def test_names_the_culprit(name):
    assert blame(log(name)) == ANSWERS[name]
    assert blame(log(name).replace("\n", "\r\n")) == ANSWERS[name]


@pytest.mark.parametrize("name", ["convention-dropped", "callee-retagged"])
def test_later_passes_are_consequences(name):
    [fault] = faults(log(name))
    assert "@step(" in fault.place.text
    assert remarks(fault).items() >= {
        (
            "InstCombinePass replaced the call with a mark for unreachable code",
            "store i1 true, ptr poison, align 1",
        ),
        ("SimplifyCFGPass reduced `@kernel` to `unreachable`", "unreachable"),
    }


def test_a_gap_lists_the_passes_that_the_log_numbers():
    [fault] = faults(log("culprit-only-numbered"))
    assert "(DropArgumentPass, ADCEPass)" in fault.message


def test_the_verifiers_abort_is_a_consequence():
    [fault] = faults(log("store-hoisted"))
    assert remarks(fault)["LLVM's verifier then stopped the run"].startswith("LLVM ERROR")


def test_appended_runs_each_have_their_own_culprit():
    names = ["convention-dropped", "address-unlinked", "crash", "healthy-one-pass-only"]
    assert blame("".join(map(log, names))) == [a for name in names for a in ANSWERS.get(name, [])]


def test_a_fault_at_the_start_came_with_the_input():
    [fault] = faults(
        dumps(
            "At Start",
            module(LOST, STEP),
            "After APass on kernel",
            kernel("%x = alloca i8", "call void @step()"),
        )
    )
    assert (fault.culprit, fault.place.line) == (None, 4)
    assert fault.message.startswith("came with the input: ")


def test_a_callee_that_is_dumped_late_shows_an_earlier_fault():
    late = ("After APass on step", STEP, "After BPass on step", STEP)
    assert blame(dumps("After APass on kernel", SOUND, "After BPass on kernel", LOST, *late)) == [
        ("BPass", "@kernel", "convention-mismatch")
    ]
    later = kernel("%x = alloca i8", "call void @step()")
    text = dumps("After APass on kernel", LOST, "After BPass on [module]", module(later, STEP))
    assert blame(text) == [("input", "@kernel", "convention-mismatch")]


def test_a_mismatch_waits_for_the_callees_next_dump():
    start = ("After APass on [module]", module(SOUND, STEP), "After BPass on kernel", LOST)
    assert blame(dumps(*start)) == []
    assert blame(dumps(*start, "After BPass on step", STEP.replace("fastcc ", ""))) == []
    assert blame(dumps(*start, "After BPass on step", STEP)) == [
        ("BPass", "@kernel", "convention-mismatch")
    ]


def test_a_change_that_no_function_pass_makes_shows_a_gap():
    hidden = kernel("store i8 0, ptr null").replace("{", "local_unnamed_addr {")
    text = dumps("After APass on kernel", kernel(), "After BPass on kernel", hidden)
    assert blame(text) == [("gap", "@kernel", "invalid-access")]


def test_undefined_behaviour_counts_only_where_it_always_runs():
    start = ("After APass on kernel", kernel("store i8 0, ptr %p"), "After BPass on kernel")
    guarded = kernel(
        "br i1 %c, label %dying, label %end",
        "dying:",
        "store i8 0, ptr null",
        "br label %end",
        "end:",
    )
    assert blame(dumps(*start, guarded)) == []
    assert blame(dumps(*start, kernel("store i8 0, ptr null"))) == [
        ("BPass", "@kernel", "invalid-access")
    ]
    allowed = "; Function Attrs: null_pointer_is_valid\n" + kernel("store i8 0, ptr null").replace(
        "{", "#3 {"
    )
    assert blame(dumps(*start, allowed)) == []


def test_a_fault_is_followed_across_renumbering_and_inlining():
    outer = kernel("call void @kernel(ptr %p, i1 %c)", name="outer")
    [fault] = faults(
        dumps(
            *("After APass on [module]", module(kernel(), outer)),
            *("After BPass on kernel", kernel("%1 = add i8 %2, 1", "%2 = add i8 1, 1")),
            *(
                "After CPass on kernel",
                kernel("%1 = alloca i8", "%2 = add i8 %3, 1", "%3 = add i8 1, 1"),
            ),
            *(
                "After InlinerPass on (outer)",
                kernel("%a = add i8 %b, 1", "%b = add i8 1, 1", name="outer"),
            ),
        )
    )
    assert fault.culprit == "BPass"
    assert remarks(fault) == {"InlinerPass carried it into `@outer`": "%a = add i8 %b, 1"}


def test_only_a_whole_module_can_lack_a_name():
    start = ("After APass on [module]", module(SOUND, STEP))
    assert blame(dumps(*start, "After BPass on kernel", kernel("call void @new()"))) == []
    assert blame(dumps(*start, "After BPass on [module]", module(SOUND))) == [
        ("BPass", "@kernel", "undefined-global")
    ]


def test_a_message_in_the_middle_of_a_dump_is_not_a_fault():
    noisy = kernel("%x = alloca i8", "store i8 0, ptr %x").replace(
        "= alloca", "warning: unused\n= alloca"
    )
    assert blame(dumps("After APass on kernel", kernel(), "After BPass on kernel", noisy)) == []


@pytest.mark.parametrize(("name", "in_user"), [("%q", "%q"), ("%", "<badref>")])
def test_a_use_after_deletion_links_to_the_last_dump(name, in_user):
    own = "%q" if name == "%q" else "%1"
    last = kernel(
        f"{own} = getelementptr i32, ptr %p, i64 1", f"%v = load i32, ptr {own}, align 4, !tbaa !4"
    )
    crash = (
        f"While deleting: ptr {name}\n"
        f"Use still stuck around after Def is destroyed:  %v = load i32, ptr {in_user}, align 4, !tbaa !7\n"
        "opt: Value.cpp:103: llvm::Value::~Value(): Assertion `materialized_use_empty()' failed.\n"
        "Stack dump:\n0.\tProgram arguments: opt\n"
        "1.\tRunning pass 'Function Pass Manager' on module 'k.ll'.\n"
        "2.\tRunning pass 'Prune addresses' on function '@kernel'\n"
    )
    [fault] = faults(dumps("After APass on kernel", last) + crash)
    assert (fault.culprit, fault.place.text) == ("Prune addresses", f"While deleting: ptr {name}")
    assert remarks(fault) == {
        f"`{own}` was deleted": f"{own} = getelementptr i32, ptr %p, i64 1",
        "this still used it": f"%v = load i32, ptr {own}, align 4, !tbaa !4",
    }


def test_a_repeated_dump_is_checked_once(monkeypatch):
    checked, examine = [], Examiner.examine_text
    monkeypatch.setattr(
        Examiner, "examine_text", lambda self, text: checked.append(text) or examine(self, text)
    )
    one, renumbered = (kernel(f"store i8 0, ptr %p, !tbaa !{number}") for number in (4, 9))
    faults(
        dumps(
            "After APass on kernel",
            one,
            "After BPass on kernel",
            one,
            "After CPass on kernel",
            renumbered,
        )
    )
    assert len(checked) == 1


def test_one_saved_dump_is_an_ordinary_file():
    document = Document(dumps("After APass on [module]", module(LOST, STEP)))
    assert document.log is None
    assert [
        found.message[:14] for found in checker.check(document) if found.severity == "warning"
    ] == ["this call uses"]


@pytest.mark.parametrize(
    "name", ["convention-dropped", "address-unlinked", "unlinked-in-loop", "crash"]
)
def test_edits_give_what_a_fresh_open_gives(name):
    generator, original = random.Random(name), log(name)
    document = Document(original)
    for _ in range(12):
        wanted = changed(generator, document.buffer.text, original)
        edit_towards(document, wanted)
        assert answers(document) == answers(Document(wanted))


def test_a_half_mended_call_is_the_same_fault():
    callee = "define void @fill(ptr sret(i64) %p) {\n  ret void\n}\n"
    steps = [
        *("At Start", module(kernel("call void @fill(ptr sret(i64) %p)"), callee)),
        *("After APass on [module]", module(kernel("call void @fill()"), callee)),
        *("After InstCombinePass on kernel", kernel("call void @fill(ptr null)")),
    ]
    [fault] = faults(dumps(*steps))
    assert (fault.culprit, fault.code) == ("APass", "argument-count")
    [(message, place)] = [each for each in remarks(fault).items() if "InstCombine" in each[0]]
    assert message.startswith("after InstCombinePass: parameter `%p` of `@fill`")
    assert place == "call void @fill(ptr null)"


def test_invalid_ir_that_a_pass_reshapes_is_the_same_fault():
    start = ["br i1 %c, label %a, label %b", "a:", "%v = load i8, ptr %p", "br label %z", "b:"]
    end = ["br label %z", "z:", "store i8 %v, ptr %p"]
    steps = [
        *("At Start", module(kernel())),
        *("After APass on kernel", kernel(*start, *end)),
        *("After GVNPass on kernel", kernel(*start, "br label %split", "split:", *end)),
    ]
    assert blame(dumps(*steps)) == [("APass", "@kernel", "use-not-dominated")]


@pytest.mark.parametrize(
    ("when", "frame", "symbol", "culprit"),
    [
        ("After", "instcombine<max-iterations=1>", "", "instcombine"),
        ("After", "loop-mssa(unlink,licm)", "llvm::LICMPass::run(llvm::Loop&)", "LICMPass"),
        ("After", "loop-mssa(unlink,licm)", "llvm::DevirtSCCRepeatedPass::run(…)", "gap"),
        ("Before", "loop(unlink,indvars)", "", "BPass"),
    ],
)
def test_a_crash_names_one_pass_and_not_a_pipeline(when, frame, symbol, culprit):
    steps = [
        *(f"{when} APass on kernel", kernel()),
        *(f"{when} BPass on loop %a in function kernel", "; Loop:\na:\n  br label %a\n"),
    ]
    crash = f'Stack dump:\n1.\tRunning pass "{frame}" on function "kernel"\n4  opt 0x1 {symbol}\n'
    assert blame(dumps(*steps) + crash) == [(culprit, "@kernel", "pass-crash")]
