"""A module with each kind of noise, its source, and its reading view."""

import hashlib

HEADER = "inline int next(int x) { return x + 1; }\n"
SOURCE = '#include "next.h"\nint total(int x) {\n  int sum = next(x);\n  return twice(sum);\n}\n'

NOISY = f"""source_filename = "shop.cpp"

; Function Attrs: nounwind
define i32 @_ZN4shop5totalEi(i32 %x) #0 !dbg !4 {{
entry:
    #dbg_value(i32 %x, !10, !DIExpression(), !7)
  %sum = add i32 %x, 1, !dbg !8
  %r = call i32 @_ZN4shop5twiceEi(i32 %sum) #0, !dbg !9, !note !{{}} ; why
  ret i32 %r, !dbg !9
}}

declare i32 @_ZN4shop5twiceEi(i32)

attributes #0 = {{ nounwind }}

!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "shop.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "{hashlib.md5(SOURCE.encode()).hexdigest()}")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = !DISubroutineType(types: !{{}})
!4 = distinct !DISubprogram(name: "total", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIFile(filename: "next.h", directory: ".")
!6 = distinct !DISubprogram(name: "next", file: !5, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 3, column: 13, scope: !4)
!8 = !DILocation(line: 1, column: 35, scope: !6, inlinedAt: !7)
!9 = !DILocation(line: 4, column: 10, scope: !4)
!10 = !DILocalVariable(name: "x", arg: 1, scope: !4)
"""

QUIET = """source_filename = "shop.cpp"

define i32 @"shop::total"(i32 %x) {
entry:
  %sum = add i32 %x, 1
  %r = call i32 @"shop::twice"(i32 %sum) ; why
  ret i32 %r
}

declare i32 @"shop::twice"(i32)

"""


def write_sources(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "shop.cpp").write_bytes(SOURCE.encode())
    (folder / "next.h").write_bytes(HEADER.encode())
