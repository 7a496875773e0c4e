"""Generated functions: `lli` must not notice what we sink, and `opt` must mostly agree."""

import random
import re
import subprocess

import pytest

from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.sinking import can_sink
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.document import Document
from tests.ide.test_effects import apply_action
from tests.llvm_tools import tool

FUNCTIONS = 250
PRELUDE = """
@g = global [2 x i32] [i32 1, i32 2]
@h = global i32 3
@k = constant i32 4
@leaked = global ptr @h
@format = constant [10 x i8] c"%d %d %d\\0A\\00"
declare i32 @printf(ptr, ...)
define i32 @peek(ptr captures(none) %p) nounwind willreturn memory(argmem: read) { %v = load i32, ptr %p ret i32 %v }
define i32 @peek_leaked() nounwind willreturn memory(read) { %p = load ptr, ptr @leaked %v = load i32, ptr %p ret i32 %v }
define i32 @pure(i32 %n) nounwind willreturn memory(none) { ret i32 %n }
define i32 @vote(i32 %n) convergent nounwind willreturn memory(none) { ret i32 %n }
define i32 @throwing(i32 %n) willreturn memory(none) { ret i32 %n }
define i32 @hanging(i32 %n) nounwind memory(none) { ret i32 %n }
define i32 @bump(ptr captures(none) %p) nounwind willreturn memory(argmem: readwrite) { %v = load i32, ptr %p %w = add i32 %v, 7 store i32 %w, ptr %p ret i32 %v }
define void @copy(ptr readonly captures(none) %from, ptr captures(none) %to) memory(argmem: readwrite) { %v = load i32, ptr %from store i32 %v, ptr %to ret void }
define void @poke_leaked() { %p = load ptr, ptr @leaked %v = call i32 @bump(ptr %p) ret void }
"""
POINTERS = ["@g", "%g1", "@h", "@h", "%own", "%escaping", "%argument", "%either", "%loaded"]
CANDIDATES = [
    *["load i32, ptr {p}", "call i32 @peek(ptr {p})"] * 5,
    *[
        "load i32, ptr @k",
        "load volatile i32, ptr {p}",
        "load atomic i32, ptr {p} acquire, align 4",
    ],
    *["call i32 @peek_leaked()", "call i32 @peek_leaked()", "call i32 @bump(ptr {p})"],
    *[f"call i32 @{name}(i32 %n)" for name in ("pure", "vote", "throwing", "hanging")],
    "sdiv i32 100, %n",
]
OTHERS = [
    *["store i32 {n}, ptr {p}"] * 4,
    "call i32 @bump(ptr {p})",
    "call void @copy(ptr {q}, ptr {p})",
    "call void @llvm.memset.p0.i64(ptr {p}, i8 {n}, i64 4, i1 false)",
    "call void @poke_leaked()",
    "call i32 @peek(ptr {p})",
]
SHAPES = {
    "branch": "br i1 %c, label %use, label %skip\nuse:\n{after}\nret i32 %v",
    "diamond": "br i1 %c, label %side, label %use\nside:\n{between}\nbr label %use\nuse:\n{after}\nret i32 %v",
    "loop": "br i1 %c, label %use, label %skip\nuse:\n%i = phi i32 [0, %entry], [%j, %use]\n%w = add i32 %v, %i\nstore i32 %w, ptr %g1\n{between}\n"
    "%j = add i32 %i, 1\n%more = icmp ult i32 %j, 3\nbr i1 %more, label %use, label %done\ndone:\nret i32 %w",
}


def generate(seed):
    """The function `@fSEED`, in which `%v` is the instruction in question."""
    chance = random.Random(seed)

    def one(choices):
        p, q = chance.choices(POINTERS, k=2)
        return chance.choice(choices).format(p=p, q=q, n=chance.randrange(10, 99))

    def some():
        return "\n".join(one(OTHERS) for _ in range(chance.randrange(3)))

    shape = chance.choice(["branch", "branch", "branch", "diamond", "diamond", "loop"])
    text = f"""define i32 @f{seed}(ptr %argument, i1 %c, i32 %n) {{
entry:
%own = alloca i32
%escaping = alloca i32
store i32 5, ptr %own
store i32 6, ptr %escaping
store ptr %escaping, ptr @leaked
%g1 = getelementptr i32, ptr @g, i64 1
%either = select i1 %c, ptr %own, ptr @h
%loaded = load volatile ptr, ptr @leaked
%v = {one(CANDIDATES)}
{some()}
{SHAPES[shape].format(between=some(), after=some())}
skip:
ret i32 0
}}
"""
    return shape, text


def main():
    lines = []
    for seed in range(FUNCTIONS):
        for pointer in ("@g", "@h"):
            for condition in ("true", "false"):
                n = len(lines)
                lines.append(
                    f"%r{n} = call i32 @f{seed}(ptr {pointer}, i1 {condition}, i32 3) "
                    f"%g{n} = load i32, ptr @g %h{n} = load i32, ptr @h "
                    f"%p{n} = call i32 (ptr, ...) @printf(ptr @format, i32 %r{n}, i32 %g{n}, i32 %h{n})"
                )
    return "define i32 @main() {\n" + "\n".join(lines) + "\nret i32 0\n}\n"


def run(name, text, *flags, stream="stdout"):
    done = subprocess.run([tool(name), *flags], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return getattr(done, stream)


def output(functions):
    return run("lli", PRELUDE + "".join(functions) + main(), "-O0")


@pytest.fixture(scope="module")
def generated():
    """Each function's shape, text and our verdict."""
    shapes, texts = zip(*map(generate, range(FUNCTIONS)), strict=True)
    (module,) = Document(PRELUDE + "".join(texts)).modules
    functions = [f for f in all_functions(module) if "%own" in f.locals]
    verdicts = [can_sink(f.locals["%v"], Inference()) for f in functions]
    return list(zip(shapes, texts, verdicts, strict=True))


def test_sinking_keeps_the_result(generated):
    def sunk(text):
        return apply_action(PRELUDE + text.replace("%v =", "<|>%v ="), "Sink").removeprefix(
            PRELUDE[1:]
        )

    def forced(text):
        line = re.search(r"%v = .*\n", text)[0]
        return text.replace(line, "").replace("use:\n", "use:\n" + line)

    expected = output(text for _, text, _ in generated)
    assert sum(not verdict.blockers for _, _, verdict in generated) > FUNCTIONS // 4
    assert output(text if v.blockers else sunk(text) for _, text, v in generated) == expected
    # The programs do notice a wrong move.
    assert (
        output(text if shape == "loop" else forced(text) for shape, text, _ in generated)
        != expected
    )


def test_opt_agrees_or_is_known_to_differ(generated):
    result = run("opt", PRELUDE + "".join(text for _, text, _ in generated), "-passes=sink", "-S")
    agreed = 0
    for seed, (shape, text, verdict) in enumerate(generated):
        body = re.search(rf"@f{seed}\(.*?\n}}", result, re.DOTALL)[0]
        moved = body.index("%v =") > body.index("\nuse:")
        if moved == (not verdict.blockers):
            agreed += 1
        else:
            assert why_not(shape, text, moved), (text, verdict.blockers)
    print(f"opt agrees on {agreed} of {FUNCTIONS}")
    assert agreed > FUNCTIONS * 0.75


def why_not(shape, text, moved):
    candidate = re.search(r"%v = .*", text)[0]
    if not moved and shape == "diamond" and ("load" in candidate or "@peek" in candidate):
        return "opt looks at no block on the way, so it moves no read into a join"
    if not moved and re.search("@throwing|@hanging", candidate):
        return "opt does not look at the callee's body"
    if not moved and re.search("@peek_leaked|@poke_leaked", text):
        return "opt does not look at what the callees on the way access"
    return None
