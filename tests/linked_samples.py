"""Three files through which a pointer goes from `@source` to `@sink`."""

MAIN = """\
declare ptr @source()
declare void @relay(ptr)
define void @main() {
  %p = call ptr @source()
  call void @relay(ptr %p)
  ret void
}
"""
RELAY = """\
declare void @_Z4lastPv(ptr)
define void @relay(ptr %q) {
  call void @_Z4lastPv(ptr %q)
  ret void
}
"""
LAST = """\
; é\r
declare void @sink(ptr)\r
declare void @other(ptr)\r
define void @_Z4lastPv(ptr %r) {\r
  call void @sink(ptr %r)\r
  ret void\r
}\r
"""


ROUTE = [
    *(("main.ll", 4), ("main.ll", 5), ("lib/relay.ll", 2), ("lib/relay.ll", 3)),
    *(("lib/last.ll", 4), ("lib/last.ll", 5)),
]


def write_program(folder, linked='[["main.ll", "lib/*.ll"]]'):
    (folder / "lib").mkdir(exist_ok=True)
    for name, text in {"main.ll": MAIN, "lib/relay.ll": RELAY, "lib/last.ll": LAST}.items():
        (folder / name).write_bytes(text.encode())
    if linked:
        (folder / "ll-lsp.toml").write_text(f"linked = {linked}\n")
