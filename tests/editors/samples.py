"""IR for the editors to open."""

from tests.editors.editor import Position

# It starts with `define`, which Neovim alone would take for another language. Before the fault
# stands a name whose length differs in each of UTF-8, UTF-16 and UTF-32.
LOST_CONVENTION = """\
define internal fastcc i32 @double(i32 %value) {
  %twice = shl i32 %value, 1
  ret i32 %twice
}

; Die doppelte Größe
define i32 @main(i32 %count) {
  %"größe🙂🙂" = call i32 @double(i32 %count)
  ret i32 %"größe🙂🙂"
}
"""

CLEAN = LOST_CONVENTION.replace("call i32", "call fastcc i32")
TWO_FAULTS = LOST_CONVENTION.replace("%value, 1", "%value, %places")

LAYOUT = """\
; RUN: opt -S < %s | FileCheck %s
%struct.pair = type { i32, ptr }

@text = private constant [4 x i8] c"{;\\5C\\00"

declare i32 @personality(...)

declare void @"may throw"()

define i32 @choose(i32 %a.b) personality ptr @personality {
; CHECK-LABEL: @choose(
entry:
  switch i32 %a.b, label %done [
    i32 0, label %"first case"
  ]

"first case":                                     ; preds = %entry
  ; An indented comment.
  invoke void @"may throw"()
          to label %done unwind label %0

0:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
  resume { ptr, i32 } %caught

done:
  ret i32 42
}
"""
"""Valid, and indented as LLVM prints it."""


def position_of(needle: str, text: str) -> Position:
    *above, before = text[: text.index(needle)].split("\n")
    return Position(len(above) + 1, len(before) + 1)
