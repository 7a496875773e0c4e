"""Seeded programs without attributes: no sink, hoist or inferred attribute changes their output.

`LL_LSP_SEEDS` gives the number of programs for a longer run.
"""

import os
import random
from collections import Counter

import pytest

from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.hoisting import can_hoist
from ll_lsp.analysis.moves import Obstacle
from ll_lsp.analysis.sinking import can_sink, insertion_point
from ll_lsp.edit import printing
from ll_lsp.edit.hoisting import hoisted
from ll_lsp.edit.naming import moved
from ll_lsp.model import Document, all_functions
from tests.analysis.test_precision_against_llvm import with_inferred_attributes
from tests.analysis.test_sinking_against_llvm import run

FUNCTIONS = 60
HELPERS = 10
PRELUDE = """
@g = global [8 x i32] zeroinitializer
@named = internal global i32 2
@taken = internal global i32 3
@leaked = global ptr @taken
@format = constant [13 x i8] c"%d %d %d %d\\0A\\00"
declare i32 @printf(ptr, ...)
"""
# Pointers that come from `%p` and `%q` in several ways. `%p` has room for four elements.
POINTERS = """
%own = alloca [4 x i32]
%slot = alloca ptr
%pair = alloca {ptr, ptr}
%copy = alloca {ptr, ptr}
store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %own
store ptr %p, ptr %slot
%second = getelementptr {ptr, ptr}, ptr %pair, i32 0, i32 1
store ptr %own, ptr %pair
store ptr %q, ptr %second
call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %pair, i64 16, i1 false)
%reloaded = load ptr, ptr %slot
%first = load ptr, ptr %copy
%field = load ptr, ptr %second
%bit = and i32 %n, 1
%odd = icmp ne i32 %bit, 0
%either = select i1 %odd, ptr %own, ptr %q
%at = getelementptr inbounds i32, ptr %p, i32 %bit
%after = getelementptr inbounds i8, ptr %at, i64 4
%next = add nsw i32 %bit, 1
%same = getelementptr inbounds i32, ptr %reloaded, i32 %next
%fixed = getelementptr i32, ptr %p, i64 1
%returned = call ptr @identity(ptr %q)
"""
WIDE = ["%p", "%reloaded", "%own", "%first", "@g"]
NARROW = [*WIDE, "%q", "%field", "%either", "%at", "%after", "%same", "%fixed", "%returned"]
NARROW += ["@taken"]
IDENTITY = """
define ptr @identity(ptr %p) { %s = alloca ptr store ptr %p, ptr %s %r = load ptr, ptr %s ret ptr %r }
define void @poke() { %p = load ptr, ptr @leaked store i32 77, ptr %p ret void }
"""


class Writer:
    def __init__(self, seed):
        self.chance, self.count = random.Random(seed), 0

    def read(self, helpers):
        pick = self.chance.choice
        load = f"load i32, ptr {pick([*NARROW, '@named'])}"
        call = (
            f"call i32 @h{pick(range(helpers))}(ptr {pick(WIDE)}, ptr {pick(NARROW)}, i32 %n)"
            if helpers
            else load
        )
        return pick([load, load, call])

    def step(self, helpers):
        self.count += 1
        pick, name, number = self.chance.choice, f"%t{self.count}", self.chance.randrange(9, 99)
        place = pick([*NARROW, "@named"])
        bump = f"{name} = load i32, ptr {place}\n{name}.1 = add i32 {name}, {number}\nstore i32 {name}.1, ptr {place}"
        lend = f"store ptr {pick(NARROW)}, ptr @leaked\ncall void @poke()\nstore ptr @taken, ptr @leaked"
        return pick([bump, bump, bump, lend, *[f"{name} = {self.read(helpers)}"] * 2])

    def steps(self, helpers, most):
        return "\n".join(self.step(helpers) for _ in range(self.chance.randint(0, most)))

    def helper(self, index):
        """It may call any helper, itself included, but only while `%n` is above 1."""
        deeper = self.read(HELPERS if self.chance.random() < 0.3 else index)
        return f"""define i32 @h{index}(ptr %p, ptr %q, i32 %n) {{
            entry: {POINTERS}
            {self.steps(0, 1)}
            %v = {self.read(0)}
            %deep = icmp ugt i32 %n, 1
            br i1 %deep, label %more, label %done
            more:
            %less = sub i32 %n, 1
            %w = {deeper.replace("i32 %n", "i32 %less")}
            %sum = add i32 %v, %w
            ret i32 %sum
            done:
            ret i32 %v
            }}
        """

    def function(self, index):
        start = f"define i32 @f{index}(ptr %p, ptr %q, i32 %n) {{\nentry: {POINTERS}"
        if index % 2:
            return f"""{start}
                %v = {self.read(HELPERS)}
                {self.steps(HELPERS, 2)}
                br label %use
                use:
                {self.steps(HELPERS, 1)}
                ret i32 %v
                }}
            """
        entry = self.chance.choice(["br label %loop", "br i1 %odd, label %loop, label %skip"])
        risky = ["udiv i32 60, %bit", "load i32, ptr %maybe"]
        is_guarded = self.chance.random() < 0.3
        value = self.chance.choice(
            [self.read(HELPERS), *risky] if is_guarded else [self.read(HELPERS)]
        )
        return f"""{start}
            %maybe = select i1 %odd, ptr %q, ptr null
            {entry}
            loop:
            %i = phi i32 [0, %entry], [%j, %latch]
            %sum = phi i32 [0, %entry], [%total, %latch]
            br i1 {"%odd" if is_guarded else "true"}, label %body, label {"%latch" if is_guarded else "%body"}
            body:
            {self.steps(HELPERS, 1)}
            %v = {value}
            br label %latch
            latch:
            %got = phi i32 [%v, %body]{", [0, %loop]" * is_guarded}
            %total = add i32 %sum, %got
            {self.steps(HELPERS, 1)}
            %j = add i32 %i, 1
            %again = icmp ult i32 %j, 3
            br i1 %again, label %loop, label %done
            done:
            ret i32 %total
            skip:
            ret i32 0
            }}
        """

    def program(self):
        main = """define void @try(ptr %f, ptr %q, i32 %n) {
            %r = call i32 %f(ptr @g, ptr %q, i32 %n)
            %a = load i32, ptr @g  %b = load i32, ptr @named  %c = load i32, ptr @taken
            %d = call i32 (ptr, ...) @printf(ptr @format, i32 %r, i32 %a, i32 %b, i32 %c)
            ret void
            }
            define i32 @main() {
        """
        for index in range(FUNCTIONS):
            for q, n in (("@g", 2), ("@taken", 3), ("getelementptr (i32, ptr @g, i64 1)", 1)):
                main += f"call void @try(ptr @f{index}, ptr {q}, i32 {n})\n"
        bodies = [*map(self.helper, range(HELPERS)), *map(self.function, range(FUNCTIONS))]
        return "".join([PRELUDE, IDENTITY, *bodies, main, "ret i32 0\n}\n"])


def after_moves(text, ignored=()):
    document, inference, changes, counts = Document(text), Inference(), [], Counter()
    for function in all_functions(document.modules[0]):
        if not function.name.startswith("@f"):
            continue
        value = function.locals["%v"]
        if "%use" in function.locals:
            verdict = can_sink(value, inference)
            kind, change = "sunk", moved(value, insertion_point(verdict.target), "sunk")
        else:
            verdict = can_hoist(value, inference)
            kind, change = "hoisted", hoisted(value, verdict.loop, verdict.is_speculative)
        is_forced = ignored and "%maybe" not in value.slots
        if all(is_forced and blocker.obstacle in ignored for blocker in verdict.blockers):
            changes += change
            counts[kind] += 1
    return printing.applied(document, changes), counts


@pytest.mark.parametrize("seed", range(int(os.environ.get("LL_LSP_SEEDS", "1"))))
def test_the_output_stays_the_same(seed):
    text = Writer(seed).program()
    expected = run("lli", text, "-O0")
    changed, counts = after_moves(text)
    print(dict(counts))
    assert min(counts["sunk"], counts["hoisted"]) >= 3
    assert run("lli", changed, "-O0") == expected
    # These passes take the attributes at their word, and infer none.
    trusting = run("opt", with_inferred_attributes(text), "-passes=gvn,dse,adce", "-S")
    assert run("lli", trusting, "-O0") == expected


def test_the_programs_notice_a_wrong_move():
    text = Writer(0).program()
    assert run("lli", after_moves(text, [Obstacle.CLOBBERED])[0], "-O0") != run("lli", text, "-O0")
