from tests.fixture import check_diagnostics, check_fix, findings
from tests.rules.metadata.verdicts import ACCEPTED, REJECTED, check_verdict, each

FUNCTION = (
    "declare void @llvm.foo(metadata)\ndefine void @f(i32 %x) {{\n  {}\n  ret void\n}}\n!0 = !{{}}"
)


@each(
    "text",
    """
    !0 = !DIFoo(line: 1)
    !0 = !DILocation(scope: !0, colum: 1)
    !0 = !DILocation(scop: !0)
    !0 = !DILocation(scope: !0, line: 1, line: 2)
    !0 = !DILocation(line: 1)
    !0 = !DILocation(!0)
    !0 = !DILocation(scope: null)
    !0 = !DILocation(scope: 3)
    !0 = !DILocation(scope: {!0})
    !0 = !DILocation(scope: "a")
    !0 = !DILocation(scope: !0, line: 4294967296)
    !0 = !DILocation(scope: !0, line:4294967296)
    !0 = !DILocation(scope: !0, column: 65536)
    !0 = !DILocation(scope: !0, line: -1)
    !0 = !DILocation(scope: !0, line: -0)
    !0 = !DILocation(scope: !0, line: !0)
    !0 = !DILocation(scope: !0, line: 1 | 2)
    !0 = !DILocation(scope: !0, isImplicitCode: 1)
    !0 = !DILocation(scope: !0, atomRank: 256)
    !0 = !DILabel(name: "a")
    !0 = !DIBasicType(name: !"a")
    !0 = !DIBasicType(name: null)
    !0 = !DIBasicType(tag: DW_TAG_bass_type)
    !0 = !DIBasicType(tag: DW_ATE_signed)
    !0 = !DIBasicType(tag: 65536)
    !0 = !DIBasicType(encoding: 256)
    !0 = !DIBasicType(size: 18446744073709551616)
    !0 = !DIBasicType(size: true)
    !0 = !DISubroutineType(types: null, flags: DIFlagZero)
    !0 = !DISubroutineType(types: null, flags: DIFlagPublic | DISPFlagPure)
    !0 = !DISubroutineType(types: null, flags: DIFlagPublic | 4294967296)
    !0 = !DISubrange(count: -2)
    !0 = !DISubrange(count: null)
    !0 = !DISubrange(count: 1, lowerBound: 9223372036854775808)
    !0 = !DIEnumerator(name: "a", value: -1, isUnsigned: true)
    !0 = !DIGlobalVariable(name: "")
    !0 = !DIFile(filename: "a", directory: "b", checksum: "00")
    !0 = !DIFile(filename: "a", directory: "b", checksumkind: CSK_MD5)
    !0 = !DIFile(filename: "a", directory: "b", checksumkind: 1, checksum: "00")
    !0 = !GenericDINode(tag: 1, operands: !{})
    !0 = !DICompileUnit(language: DW_LANG_C, file: !0)
    !0 = distinct !DICompileUnit(file: !0)
    !0 = distinct !DICompileUnit(language: 1, file: !0, emissionKind: 4)
    !0 = distinct !DICompileUnit(language: 1, sourceLanguageName: DW_LNAME_C, file: !0)
    !0 = distinct !DICompileUnit(language: 1, sourceLanguageVersion: 1, file: !0)
    !0 = !DISubprogram(name: "f")
    !0 = !DISubprogram(isDefinition: true)
    !0 = !DISubprogram(spFlags: DISPFlagPure | DISPFlagDefinition)
    !0 = !DISubprogram(spFlags: 8)
    !0 = !{!DISubprogram()}
    !0 = !DIAssignID()
    !0 = distinct !DIAssignID(line: 1)
    !0 = !DIExpression(DW_OP_derf)
    !0 = !DIExpression(DW_OP_consts, -1)
    !0 = !DIExpression(18446744073709551616)
    !0 = !DIExpression(op: 1)
    !0 = !DIExpression(!0)
    !0 = !DIArgList(i32 0)
    !named = !{!{}}
    !named = !{!DIBasicType()}
    """,
)
def test_unreadable_nodes(text):
    check_verdict(text, REJECTED, "invalid-metadata")


@each(
    "text",
    """
    !0 = !DILocation(scope: !0, line: 4294967295, column: 65535)
    !0 = !DILocation(scope: !0, line: u0x10, column: 0000000001, inlinedAt: null)
    !0 = !DILocation(scope: !0, atomGroup: 1, atomRank: 255)
    !0 = !DIBasicType(tag: 36, size: !0, encoding: DW_ATE_HP_float128)
    !0 = !DIFile("filename": "a", directory: "")
    !0 = !DISubroutineType(types: !{null}, flags: DIFlagPublic | 256 | DIFlagVector)
    !0 = !DISubrange(count: -1, lowerBound: -9223372036854775808)
    !0 = !DISubrange(upperBound: !0)
    !0 = !DIEnumerator(name: "", value: 18446744073709551615, isUnsigned: true)
    !0 = !DIGlobalVariable(line: 1)
    !0 = !GenericDINode(tag: 1, header: "a", operands: {!0, null})
    !0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 1, file: !0)
    !0 = !DISubprogram(isDefinition: false)
    !0 = !DISubprogram(isDefinition: true, spFlags: 0)
    !0 = !DITemplateValueParameter(value: i32 7)
    !0 = !DIExpression(DW_OP_LLVM_convert, 8, DW_ATE_signed, 18446744073709551615)
    !0 = distinct !DIAssignID()
    !named = !{!DIExpression()}
    """,
)
def test_readable_nodes(text):
    check_verdict(text, ACCEPTED)


@each(
    "line",
    """
    call void @llvm.foo(metadata !{i32 %x})
    call void @llvm.foo(metadata !DITemplateValueParameter(value: i32 %x))
    call void @llvm.foo(metadata !DIArgList(!0))
    #dbg_value(i32 %x, !0, !0)
    #dbg_value(i32 %x, !"a", !0, !0)
    #dbg_label(!0, i32 0)
    """,
)
def test_unreadable_operands(line):
    check_verdict(FUNCTION.format(line), REJECTED, "invalid-metadata")


def test_a_misspelt_field_is_not_also_missing():
    check_diagnostics("""
        !0 = !DIFile(filname: "a", directory: "b")
        ;            ^^^^^^^ error[invalid-metadata] (fix)
        !1 = !DILocation(scope: !0, column: 70000)
        ;                                   ^^^^^ error[invalid-metadata]
    """)


def test_fixes():
    check_fix(
        '!0 = !DIFile(<|>filname: "a", directory: "b")',
        '!0 = !DIFile(filename: "a", directory: "b")',
    )
    check_fix('!0 = <|>!DIFile(filename: "a")', '!0 = !DIFile(filename: "a", directory: "")')
    check_fix("!0 = <|>!DIBasictype()", "!0 = !DIBasicType()")
    check_fix("!0 = !DIBasicType(size: 8, <|>size: 16)", "!0 = !DIBasicType(size: 8)")
    check_fix("!0 = !DIBasicType(<|>zzz: 1, size: 8)", "!0 = !DIBasicType(size: 8)")
    check_fix(
        "!0 = !DIBasicType(encoding: <|>DW_ATE_singed)",
        "!0 = !DIBasicType(encoding: DW_ATE_signed)",
    )
    check_fix("!0 = !DIBasicType(flags: <|>DIFlagZero)", "!0 = !DIBasicType(flags: 0)")
    check_fix("!0 = <|>!DISubprogram()", "!0 = distinct !DISubprogram()")
    check_fix(
        "!0 = !DIExpression(DW_OP_consts, <|>-1)",
        "!0 = !DIExpression(DW_OP_consts, 18446744073709551615)",
    )


def test_a_removed_word_shows_an_older_release():
    text = "!0 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: null)"
    assert not findings(text)
    assert [found.severity for found in findings(text, 22)] == ["error"]


def test_a_field_of_the_next_release_is_a_hint():
    text = '!0 = !DIBasicType(name: "int", line: 3)'
    assert [found.severity for found in findings(text, hints=True)] == ["hint"]
    assert [found.severity for found in findings(text, 22)] == ["error"]
