"""`THROW x` is an `invoke` that unwinds to `%x`, and `THROW x IN p` one in the funclet `%p`."""

import re

import pytest

from tests.fixture import check_code, check_diagnostics, check_fix


def function(body, personality="personality ptr @personality "):
    def invoke(match):
        bundle = f' [ "funclet"(token %{match[2]}) ]' if match[2] else ""
        normal = "%stop" if match[2] else "%end"
        return f"invoke void @g(){bundle} to label {normal} unwind label %{match[1]}"

    body = re.sub(r"THROW (\w+)(?: IN (\w+))?", invoke, body).replace(" ~ ", "\n")
    head = f"declare void @g()\ndeclare i32 @personality(...)\ndefine void @f() {personality}{{"
    return f"{head}\n{body}\nstop:\nunreachable\nend:\nret void\n}}\n"


SWITCH = "THROW s ~ s: ~ %S = catchswitch within none [label %c] unwind to caller ~ c: ~ "
CLEANUP = "THROW a ~ a: ~ %A = cleanuppad within none [] ~ "
OTHER = " ~ b: ~ %B = cleanuppad within none [] ~ "


@pytest.mark.parametrize(
    "body",
    [
        "landingpad i8 cleanup ~ ret void",
        "THROW a ~ a: ~ ret void",
        "THROW end",
        "THROW a ~ a: ~ landingpad i8 ~ ret void",
        "THROW a ~ a: ~ landingpad i8 catch i8 1 ~ ret void",
        "THROW a ~ a: ~ landingpad i8 filter ptr null ~ ret void",
        "THROW a ~ a: ~ landingpad i8 filter [0 x ptr] [] ~ ret void",
        "THROW a ~ a: ~ %p = landingpad ptr cleanup ~ THROW b ~ b: ~ landingpad ptr catch ptr %p"
        " ~ ret void",
        "THROW a ~ a: ~ call void @g() ~ landingpad i8 cleanup ~ ret void",
        "THROW a ~ a: ~ landingpad i8 cleanup ~ resume i16 0",
        "br label %a ~ a: ~ landingpad i8 cleanup ~ ret void",
        "invoke void @g() to label %a unwind label %a ~ a: ~ landingpad i8 cleanup ~ ret void",
        "br label %a ~ a: ~ cleanuppad within none [] ~ unreachable",
        SWITCH + "unreachable",
        SWITCH + "catchpad within none [] ~ unreachable",
        SWITCH + "%C = catchpad within %S [] ~ THROW c IN C",
        SWITCH + "%C = catchpad within %S [] ~ cleanupret from %C unwind to caller",
        SWITCH + "%C = catchpad within %S [] ~ THROW b IN C" + OTHER + "unreachable",
        SWITCH + "%C = catchpad within %S [] ~ THROW b IN C ~ b: ~ cleanuppad within %S []"
        " ~ unreachable",
        CLEANUP + "catchret from %A to label %end",
        CLEANUP + "%t = freeze token %A ~ unreachable",
        CLEANUP + "cleanupret from %A unwind label %a",
        CLEANUP + "cleanupret from %A unwind label %b ~ b: ~ landingpad i8 cleanup ~ ret void",
        CLEANUP + "cleanupret from %A unwind label %b ~ b: ~ cleanuppad within %A [] ~ unreachable",
        CLEANUP + "unreachable ~ x: ~ THROW b ~ b: ~ cleanuppad within %A [] ~ unreachable",
        CLEANUP + "THROW b IN A ~ x: ~ cleanupret from %A unwind to caller" + OTHER + "unreachable",
        CLEANUP
        + "cleanupret from %A unwind label %b"
        + OTHER
        + "cleanupret from %B unwind label %a",
        "ret void ~ a: ~ %A = cleanuppad within %B [] ~ unreachable"
        " ~ b: ~ %B = cleanuppad within %A [] ~ unreachable",
    ],
)
def test_invalid(body):
    check_code(function(body), "invalid-unwinding")


@pytest.mark.parametrize(
    "body",
    [
        "THROW a ~ a: ~ %e = landingpad i8 catch ptr null filter [0 x ptr] zeroinitializer"
        " ~ resume i8 %e",
        SWITCH + "%C = catchpad within %S [] ~ catchret from %C to label %end",
        SWITCH + "%C = catchpad within %S [] ~ THROW b IN C ~ b: ~ %B = cleanuppad within %C []"
        " ~ cleanupret from %B unwind to caller",
        CLEANUP + "cleanupret from %A unwind label %b" + OTHER + "unreachable",
        CLEANUP + "THROW s IN A ~ s: ~ %S = catchswitch within %A [label %c] unwind to caller"
        " ~ c: ~ catchpad within %S [] ~ unreachable"
        " ~ x: ~ cleanupret from %A unwind label %b" + OTHER + "unreachable",
    ],
)
def test_valid(body):
    check_diagnostics(function(body))


def test_a_missing_personality_is_one_error_with_a_fix():
    body = "THROW a ~ a: ~ %e = {}landingpad i8 cleanup ~ resume i8 %e"
    check_fix(function(body.format("<|>"), personality=""), function(body.format("")))


def test_a_pad_is_moved_to_the_top_of_its_block():
    check_fix(
        function("THROW a ~ a: ~ call void @g() ~ <|>landingpad i8 cleanup ~ ret void"),
        function("THROW a ~ a: ~ landingpad i8 cleanup ~ call void @g() ~ ret void"),
    )
