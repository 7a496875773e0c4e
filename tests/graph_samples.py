"""IR for the tests of graphs."""

HTML = "<img src=x onerror=alert(1)>&amp;"

LOOP = f"""\
declare void @sink(i32)

define internal void @relay(i32 %value) {{
  call void @sink(i32 %value)
  ret void
}}

define i32 @count(i32 %limit) {{
entry:
  br label %"{HTML}"

"{HTML}":
  %i = phi i32 [ 0, %entry ], [ %next, %"{HTML}" ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %"{HTML}", label %exit

exit:
  call void @relay(i32 %next)
  ret i32 %missing
}}
"""


def many_blocks(loops):
    """A function of `4 * loops + 2` blocks: loops in a row, each with a branch in it."""
    body = "".join(
        f"""
head{n}:
  %v{n} = load i32, ptr %p
  %odd{n} = trunc i32 %v{n} to i1
  br i1 %odd{n}, label %then{n}, label %else{n}
then{n}:
  store i32 {n}, ptr %p
  br label %latch{n}
else{n}:
  switch i32 %v{n}, label %latch{n} [ i32 2, label %head{min(n + 2, loops)} ]
latch{n}:
  %again{n} = icmp ult i32 %v{n}, 100
  br i1 %again{n}, label %head{n}, label %head{n + 1}"""
        for n in range(loops)
    )
    return f"define void @big(ptr %p) {{\n  br label %head0{body}\nhead{loops}:\n  ret void\n}}\n"


def calling(calls, linkage="linkonce_odr"):
    """A module from `{function: callees}`. A callee that is not a key is only declared."""
    declared = {callee for callees in calls.values() for callee in callees} - calls.keys()
    return "".join(
        f'define {linkage} void @"{name}"() {{\n'
        + "".join(f'  call void @"{callee}"()\n' for callee in callees)
        + "  ret void\n}\n"
        for name, callees in calls.items()
    ) + "".join(f'declare void @"{name}"()\n' for name in sorted(declared))


SORTING = calling(
    {
        "main": ["_ZSt4sortv", "puts"],
        "_ZSt4sortv": ["_ZSt9partitionv", "_ZSt4heapv"],
        "_ZSt9partitionv": ["_ZZ4mainENK3$_0clEv", "memmove"],
        "_ZSt4heapv": ["_ZSt4swapv", "memmove"],
        "_ZSt4swapv": [],
        "_ZZ4mainENK3$_0clEv": [],
    }
)
"""`main` calls `std::sort`, which leads back to a lambda."""
