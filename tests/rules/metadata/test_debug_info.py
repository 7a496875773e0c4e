import pytest

from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position, Range
from ll_lsp.workspace import checker
from tests.fixture import check_diagnostics, check_fix
from tests.rules.metadata.verdicts import ACCEPTED, REJECTED, STRIPPED, check_verdict, each
from tests.store.scanners import assert_scanners_agree

FLAG = '!llvm.module.flags = !{!2}\n!2 = !{i32 2, !"Debug Info Version", i32 3}\n'
UNITS = "!llvm.dbg.cu = !{!0}\n"
NODES = """\
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "toy.src", directory: "/src")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "hook", unit: !0)
!5 = distinct !DISubprogram(name: "work", unit: !0)
!6 = !DILocation(line: 2, scope: !4)
!7 = !DILocation(line: 6, scope: !5)
!8 = !DILocalVariable(name: "x", arg: 1, scope: !5, type: !3)
"""
HOOK = "define void @hook() !dbg !4 {\n  ret void, !dbg !6\n}\n"


@pytest.fixture(autouse=True)
def scanners_agree_on_every_case(monkeypatch):
    check = checker.check

    def check_both_ways(document):
        assert_scanners_agree(document.buffer.text, document.pinned)
        return check(document)

    monkeypatch.setattr(checker, "check", check_both_ways)


def module(case="", flag=FLAG, units=UNITS):
    """The indented lines of a case go in a function, and the others at the top level."""
    lines = case.replace("> ", "  ").split("\n")
    body = "".join(f"{line}\n" for line in lines if line.startswith("  "))
    rest = "".join(f"{line}\n" for line in lines if not line.startswith("  "))
    work = f"define void @work(i32 %x) !dbg !5 {{\n{body}  ret void, !dbg !7\n}}\n"
    return HOOK + work + units + flag + NODES + rest


def with_node(case):
    """`!9` is verified as debug info, and nothing else uses it."""
    return module(f"!llvm.gcov = !{{!9}}\n!9 = {case}")


@each(
    "case",
    """
    !DILocation(scope: !1)
    !DILocation(scope: !5, inlinedAt: !5)
    !DILocation(scope: !10) ;; !10 = !DISubprogram(isDefinition: false)
    !DILocation(scope: !10) ;; !10 = distinct !DISubprogram(spFlags: 0)
    !GenericDINode(tag: 0)
    !DISubrange(count: 1, upperBound: 2)
    !DISubrange(count: !3)
    !DISubrange(count: i32 -2)
    !DISubrange(count: 1, stride: !"a")
    !DIGenericSubrange(count: 1, stride: 1)
    !DIGenericSubrange(count: 1, lowerBound: 1)
    !DIGenericSubrange(count: i32 1, lowerBound: 1, stride: 1)
    !DISubrangeType(baseType: !1)
    !DISubrangeType(bias: !3)
    !DIBasicType(tag: DW_TAG_member)
    !DIBasicType(tag: 13)
    !DIBasicType(size: !8)
    !DISubrangeType(size: !8)
    !DIDerivedType(tag: DW_TAG_member, baseType: !3, size: !3)
    !DIStringType(tag: DW_TAG_member)
    !DIFixedPointType(encoding: DW_ATE_signed)
    !DIFixedPointType(encoding: DW_ATE_signed_fixed, kind: Rational, factor: 2)
    !DIFixedPointType(encoding: DW_ATE_signed_fixed, numerator: 2)
    !DIDerivedType(tag: DW_TAG_base_type, baseType: null)
    !DIDerivedType(tag: DW_TAG_variable, baseType: !3)
    !DIDerivedType(tag: DW_TAG_typedef, baseType: !1)
    !DIDerivedType(tag: DW_TAG_typedef, baseType: !3, file: !3)
    !DIDerivedType(tag: DW_TAG_typedef, baseType: !3, scope: !7)
    !DIDerivedType(tag: DW_TAG_typedef, baseType: !3, dwarfAddressSpace: 0)
    !DIDerivedType(tag: DW_TAG_ptr_to_member_type, baseType: !3, extraData: !1)
    !DIDerivedType(tag: DW_TAG_member, baseType: !3, extraData: !1)
    !DIDerivedType(tag: DW_TAG_template_alias, baseType: !3, extraData: !1)
    !DIDerivedType(tag: DW_TAG_set_type, baseType: !DIBasicType(encoding: DW_ATE_float))
    !DICompositeType(tag: DW_TAG_member)
    !DICompositeType(tag: DW_TAG_array_type)
    !DICompositeType(tag: DW_TAG_array_type, baseType: !3, flags: DIFlagVector, elements: !{})
    !DICompositeType(tag: DW_TAG_class_type, elements: !3)
    !DICompositeType(tag: DW_TAG_class_type, elements: !{null})
    !DICompositeType(tag: DW_TAG_class_type, vtableHolder: !1)
    !DICompositeType(tag: DW_TAG_class_type, templateParams: !3)
    !DICompositeType(tag: DW_TAG_class_type, templateParams: !10) ;; !10 = !{!3}
    !DICompositeType(tag: DW_TAG_class_type, flags: DIFlagReservedBit4)
    !DICompositeType(tag: DW_TAG_class_type, flags: DIFlagLValueReference | DIFlagRValueReference)
    !DICompositeType(tag: DW_TAG_class_type, flags: DIFlagTypePassByValue | DIFlagTypePassByReference)
    !DICompositeType(tag: DW_TAG_class_type, rank: 1)
    !DICompositeType(tag: DW_TAG_class_type, dataLocation: !DIExpression())
    !DICompositeType(tag: DW_TAG_variant_part, discriminator: !3)
    !DISubroutineType(types: !3)
    !DISubroutineType(types: !10) ;; !10 = !{null, !3, !1}
    !DIFile(filename: "a", directory: "", checksumkind: CSK_MD5, checksum: "00")
    !DIFile(filename: "a", directory: "", checksumkind: CSK_MD5, checksum: "0123456789abcdefg123456789abcdef")
    distinct !DICompileUnit(language: 1, file: !1)
    distinct !DISubprogram()
    distinct !DISubprogram(unit: !1)
    distinct !DISubprogram(unit: !0, line: 1)
    distinct !DISubprogram(unit: !0, type: !3)
    distinct !DISubprogram(unit: !0, declaration: !4)
    distinct !DISubprogram(unit: !0, thrownTypes: !{null})
    distinct !DISubprogram(unit: !0, retainedNodes: !{!3})
    distinct !DISubprogram(unit: !0, retainedNodes: !{!8})
    distinct !DISubprogram(unit: !0, retainedNodes: !{!DIImportedEntity(tag: DW_TAG_imported_module, scope: !0)})
    !DISubprogram(isDefinition: false, unit: !0)
    !DISubprogram(isDefinition: false, declaration: !DISubprogram(isDefinition: false))
    !DISubprogram(isDefinition: false, flags: DIFlagAllCallsDescribed)
    !DISubprogram(isDefinition: false, retainedNodes: !{!8})
    !DILexicalBlock(scope: !1)
    !DILexicalBlock(scope: !5, column: 1)
    !DILexicalBlockFile(scope: !3, discriminator: 0)
    !DICommonBlock(scope: !5, declaration: !3)
    !DINamespace(scope: !7)
    !DIMacro(type: DW_MACINFO_start_file, name: "a")
    !DIMacro(type: DW_MACINFO_define, name: "")
    !DIMacroFile(file: !1, nodes: !{!1})
    !DIModule(scope: null, name: "")
    !DITemplateTypeParameter(type: !1)
    !DITemplateValueParameter(tag: DW_TAG_member, value: i32 0)
    !DIGlobalVariable(name: "a")
    !DIGlobalVariable(name: "a", type: !3, declaration: !3)
    !DILocalVariable(scope: !1)
    !DILocalVariable(scope: !5, type: !DISubroutineType(types: !{}))
    !DILabel(scope: !0, name: "a", file: !1, line: 1)
    !DIGlobalVariableExpression(var: null, expr: !DIExpression())
    !DIGlobalVariableExpression(var: !DIGlobalVariable(name: "a", type: !3), expr: !DIExpression(DW_OP_LLVM_fragment, 8, 32))
    !DIObjCProperty(type: !1)
    !DIImportedEntity(tag: DW_TAG_member, scope: !0)
    !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !{})
    !DIExpression(DW_OP_addr)
    !DIExpression(1)
    !DIExpression(DW_OP_plus_uconst)
    !DIExpression(DW_OP_swap)
    !DIExpression(DW_OP_stack_value, DW_OP_deref)
    !DIExpression(DW_OP_LLVM_fragment, 0, 8, DW_OP_deref)
    !DIExpression(DW_OP_deref, DW_OP_LLVM_entry_value, 1)
    !DIExpression(DW_OP_LLVM_entry_value, 2)
    """,
)
def test_faulty_nodes(case):
    check_verdict(with_node(case), STRIPPED, "invalid-debug-info")


@each(
    "case",
    """
    !DISubrange(count: !8, lowerBound: !DIExpression())
    !DIGenericSubrange(lowerBound: 1, stride: 1)
    !DISubrangeType(baseType: !3, lowerBound: 1, upperBound: !DIDerivedType(tag: DW_TAG_member, baseType: !3))
    !DIBasicType(tag: DW_TAG_string_type)
    !DICompositeType(tag: DW_TAG_class_type, size: !8)
    !DIFixedPointType(encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 1, denominator: 3)
    !DIDerivedType(tag: DW_TAG_variable, baseType: !3, flags: DIFlagStaticMember, extraData: i32 1)
    !DIDerivedType(tag: DW_TAG_member, baseType: !3, extraData: !{i32 1})
    !DIDerivedType(tag: DW_TAG_set_type, baseType: !3)
    !DIDerivedType(tag: DW_TAG_set_type, baseType: !DISubrangeType())
    !DIDerivedType(tag: DW_TAG_immutable_type, baseType: !3)
    !DIDerivedType(tag: DW_TAG_template_alias, baseType: !3)
    !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !3)
    !DIDerivedType(tag: DW_TAG_rvalue_reference_type, baseType: null, dwarfAddressSpace: 1)
    !DICompositeType(tag: DW_TAG_variant)
    !DICompositeType(tag: DW_TAG_namelist)
    !DICompositeType(tag: DW_TAG_array_type, baseType: !3, flags: DIFlagVector, elements: !{!DISubrange(count: 2)})
    !DISubroutineType(types: !10) ;; !10 = !{null, !3}
    distinct !DISubprogram(unit: !0, retainedNodes: !{!DIImportedEntity(tag: DW_TAG_imported_module, scope: !9)})
    !DIGlobalVariable(name: "a", isDefinition: false)
    !DIExpression(DW_OP_breg1, 0, DW_OP_addr)
    !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_deref)
    !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_entry_value, 1)
    !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_neg, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 8)
    """,
)
def test_sound_nodes(case):
    check_verdict(with_node(case), ACCEPTED)


@each(
    "fields",
    """
    file: !3
    file: !DIFile(filename: "", directory: "")
    file: !1, enums: !{!3}
    file: !1, enums: !{!DICompositeType(tag: DW_TAG_class_type)}
    file: !1, retainedTypes: !{null}
    file: !1, retainedTypes: !{!4}
    file: !1, globals: !{!3}
    file: !1, imports: !3
    file: !1, macros: !{!1}
    """,
)
def test_faulty_units(fields):
    text = module(f"!llvm.dbg.cu = !{{!9}}\n!9 = distinct !DICompileUnit(language: 1, {fields})")
    check_verdict(text, STRIPPED, "invalid-debug-info")


@each(
    "case",
    """
    > fence seq_cst, !dbg !5
    > fence seq_cst, !dbg !6 ;; > fence seq_cst, !dbg !6
    > fence seq_cst, !dbg !DILocation(scope: !5, inlinedAt: !6)
    > fence seq_cst, !dbg !9 ;; !9 = !DILocation(scope: !10) ;; !10 = distinct !DILexicalBlock(scope: !4)
    > fence seq_cst, !dbg !9 ;; !9 = !DILocation(scope: !5, atomGroup: 1, atomRank: 1)
    > fence seq_cst, !DIAssignID !9 ;; !9 = distinct !DIAssignID()
    > br label %next, !llvm.loop !9 ;; > next: ;; !9 = distinct !{!9, !6}
    define void @f() !dbg !3 { ret void }
    define void @f() !dbg !4 { ret void }
    define void @f() !dbg !9 { ret void } ;; !9 = !DISubprogram(isDefinition: false)
    define void @f() !dbg !9 !dbg !9 { ret void } ;; !9 = distinct !DISubprogram(unit: !0)
    declare !dbg !9 void @f() ;; !9 = distinct !DISubprogram(unit: !0)
    @v = global i32 0, !dbg !3
    @v = global i32 0, !dbg !9 ;; !9 = !DIGlobalVariableExpression(var: !10, expr: null) ;; !10 = !DIGlobalVariable(name: "v")
    !llvm.dbg.cu = !{!1}
    !llvm.dbg.sp = !{}
    > fence seq_cst, !dbg !DILocation(scope: !9, inlinedAt: !7) ;; !9 = distinct !DISubprogram(spFlags: 0, unit: !0)
    > call void @hook(), !dbg !7, !DIAssignID !9 ;; !9 = distinct !DIAssignID()
    > call void @llvm.dbg.value(metadata i32 %x, metadata !8), !dbg !7 ;; declare void @llvm.dbg.value(metadata, metadata)
    > #dbg_value(!"a", !8, !DIExpression(), !7)
    > #dbg_value(!3, !8, !DIExpression(), !7)
    > #dbg_value(!{null}, !8, !DIExpression(), !7)
    > #dbg_value(i32 %x, !3, !DIExpression(), !7)
    > #dbg_value(i32 %x, !8, !{}, !7)
    > #dbg_value(i32 %x, !8, !DIExpression(), !5)
    > #dbg_value(i32 %x, !8, !DIExpression(), !6)
    > #dbg_value(i32 %x, !8, !DIExpression(DW_OP_swap), !7)
    > #dbg_value(i32 %x, !8, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7)
    > #dbg_value(i32 %x, !8, !9, !7) ;; !9 = !DIExpression(DW_OP_LLVM_fragment, 24, 16)
    > #dbg_value(i32 %x, !8, !DIExpression(DW_OP_LLVM_entry_value, 1), !7)
    > #dbg_declare(float 0.0, !8, !DIExpression(), !7)
    > #dbg_label(!8, !7)
    > #dbg_value(i32 %x, !8, !DIExpression(), !9) ;; !9 = !DILocation(scope: !5, inlinedAt: !3)
    > call void @llvm.dbg.value(metadata i32 %x, i64 0, metadata !3, metadata !{}), !dbg !7 ;; declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
    > #dbg_label(!9, !7) ;; !9 = !DILabel(scope: !4, name: "a", file: !1, line: 1)
    > #dbg_assign(i32 %x, !8, !DIExpression(), !{}, i8* null, !DIExpression(), !7)
    > #dbg_assign(i32 %x, !8, !DIExpression(), !9, !DIArgList(), !DIExpression(), !7) ;; !9 = distinct !DIAssignID()
    > #dbg_value(i32 %x, !8, !DIExpression(), !7) ;; > #dbg_value(i32 %x, !9, !DIExpression(), !7) ;; !9 = !DILocalVariable(name: "y", arg: 1, scope: !5)
    > DBG_VALUE(metadata !"a", metadata !8, metadata !DIExpression()), !dbg !7
    > DBG_VALUE(metadata i32 %x, metadata !"a", metadata !DIExpression()), !dbg !7
    > DBG_VALUE(metadata i32 %x, metadata !8, metadata !3), !dbg !7
    > DBG_VALUE(metadata i32 %x, metadata !9, metadata !DIExpression()), !dbg !7 ;; !9 = !DILocalVariable(scope: !4)
    > DBG_VALUE(metadata i32 %x, metadata !8, metadata !DIExpression(DW_OP_LLVM_entry_value, 1)), !dbg !7
    """,
)
def test_faulty_uses(case):
    check_verdict(module(with_intrinsic(case)), STRIPPED, "invalid-debug-info")


@each("label", '!DILabel(scope: !5, name: "a", file: !1, line: 1)\n!DILocalVariable(scope: !5)')
def test_a_label_without_a_location_is_rejected(label):
    case = "> call void @llvm.dbg.label(metadata !9)\ndeclare void @llvm.dbg.label(metadata)"
    check_verdict(module(f"{case}\n!9 = {label}"), REJECTED, "missing-debug-location")


def with_intrinsic(case):
    declaration = "\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)"
    return case.replace("DBG_VALUE", "call void @llvm.dbg.value") + declaration * ("DBG_" in case)


@each(
    "case",
    """
    > call void @hook(), !dbg !7
    > call void @f() ;; declare void @f()
    > call void @f() ;; declare !dbg !9 void @f() ;; !9 = !DISubprogram(isDefinition: false)
    > call void @f() ;; define weak void @f() !dbg !9 { ret void } ;; !9 = distinct !DISubprogram(unit: !0)
    > fence seq_cst, !dbg !9 ;; !9 = !DILocation(scope: !4, inlinedAt: !7)
    define void @f() { call void @hook() ret void, !dbg !7 }
    !9 = !DILocation(scope: !1)
    @v = global i32 0, !other !9 ;; !9 = !DILocation(scope: !1)
    @v = global i32 0, !dbg !9 ;; !9 = !DIGlobalVariableExpression(var: !10, expr: null) ;; !10 = !DIGlobalVariable(name: "v", type: !11) ;; !11 = !DIBasicType(tag: 1)
    !other = !{!0}
    > #dbg_label(!9, !7) ;; !9 = !DILabel(scope: !5, name: "a", file: !3, line: 1)
    > #dbg_value(!{}, !8, !DIExpression(DW_OP_LLVM_fragment, 16, 16), !7)
    > #dbg_value(!DIArgList(i32 %x, i32 1), !8, !DIExpression(DW_OP_LLVM_arg, 1), !7)
    > #dbg_value(i32 poison, !8, !DIExpression(DW_OP_LLVM_entry_value, 1), !7)
    > #dbg_value(i32 %x, !9, !DIExpression(), !6) ;; !9 = !DILocalVariable(scope: !4)
    > #dbg_value(i32 %x, !8, !DIExpression(), !7) ;; > #dbg_value(i32 %x, !9, !DIExpression(), !7) ;; !9 = !DILocalVariable(name: "x", arg: 1, scope: !5, type: !3)
    > DBG_VALUE(metadata !{i32 1}, metadata !8, metadata !DIExpression()), !dbg !7
    """,
)
def test_sound_uses(case):
    check_verdict(module(with_intrinsic(case)), ACCEPTED)


@each(
    "case",
    """
    > call void @hook()
    > DBG_VALUE(metadata i32 %x, metadata !8, metadata !DIExpression())
    """,
)
def test_calls_without_a_location(case):
    check_verdict(module(with_intrinsic(case)), STRIPPED, "missing-debug-location")


@each(
    "case",
    """
    !other = !{!9} ;; !9 = !DIBasicType(tag: 1)
    !other = !{!DIExpression(1)}
    > fence seq_cst, !other !{!DIBasicType(tag: 1)}
    !other = !{!4} ;; > fence seq_cst, !dbg !6
    """,
)
def test_faults_that_outlast_the_stripping(case):
    check_verdict(module(case), REJECTED, "invalid-debug-info")


def test_only_a_loop_may_hold_locations():
    check_verdict(module("> fence seq_cst, !other !{!{!7}}"), REJECTED, "invalid-attachment")


def test_records_and_intrinsics_do_not_mix():
    record = "> #dbg_value(i32 %x, !8, !DIExpression(), !7)\n"
    call = "> DBG_VALUE(metadata i32 %x, metadata !8, metadata !DIExpression()), !dbg !7"
    check_verdict(module(with_intrinsic(record + call)), REJECTED, "invalid-metadata")


def test_without_the_version_flag_only_what_lasts_is_checked():
    check_verdict(module("> call void @hook()", flag=""), STRIPPED, "missing-debug-version")
    check_verdict(module(flag=FLAG.replace("3}", "1}")), STRIPPED, "missing-debug-version")
    check_verdict(module("!other = !{!4}", flag=""), REJECTED, "missing-debug-version")
    check_verdict("!other = !{!0}\n!0 = !DIBasicType(tag: 1)", REJECTED, "invalid-debug-info")
    check_verdict("!other = !{!4}\n" + NODES, REJECTED, "invalid-debug-info")


def test_a_broken_node_is_the_only_finding():
    text = module(
        "> fence seq_cst, !dbg !9\n!9 = !DILocation(scope: !10)\n!10 = distinct !DISubprogram(unt: !0)"
    )
    check_verdict(text, REJECTED, "invalid-metadata")


def test_cycles_of_scopes_and_locations_end():
    cycles = """\
> fence seq_cst, !dbg !9
> fence seq_cst, !dbg !11
!9 = distinct !DILocation(scope: !10)
!10 = distinct !DILexicalBlock(scope: !10)
!11 = distinct !DILocation(scope: !5, inlinedAt: !11)"""
    check_diagnostics(module(cycles), judge=False)  # LLVM would not end.


def test_places():
    check_diagnostics(
        module("""\
  call void @hook()
  ;         ^^^^^ warning[missing-debug-location] (fix)
  fence seq_cst, !dbg !6
  ;                   ^^ warning[invalid-debug-info] (fix)
  fence seq_cst, !dbg !9
!9 = !DILocation(scope: !1)
;                       ^^ warning[invalid-debug-info]""")
    )


def test_fixes():
    check_fix(module("> call void <|>@hook() ; new"), module("> call void @hook(), !dbg !7 ; new"))
    check_fix(module("> fence seq_cst, !dbg <|>!6"), module("> fence seq_cst, !dbg !7"))
    alone = "define void @f() !dbg !9 {{ call void {} ret void }}\n!9 = distinct !DISubprogram(unit: !0)"
    check_fix(
        module(alone.format("<|>@hook()")),
        module(alone.format("@hook(), !dbg !DILocation(line: 0, scope: !9)")),
    )
    unlisted = module(units="").replace("!DICompileUnit", "<|>!DICompileUnit")
    check_fix(unlisted, module(units="", flag=FLAG + UNITS))
    check_fix(module(flag=FLAG.replace("i32 3", "<|>i32 1")), module())
    added = '\n\n!llvm.module.flags = !{!9}\n!9 = !{i32 2, !"Debug Info Version", i32 3}\n\n'
    check_fix(module(flag="", units="<|>" + UNITS), module(flag="").rstrip() + added)


def test_an_edit_to_a_body_decides_whether_a_distant_node_counts():
    text = module("> fence seq_cst, !dbg !7\n!9 = !DILocation(scope: !1)")
    document = Document(text)
    assert not checker.check(document)
    line = text.splitlines().index("  fence seq_cst, !dbg !7")
    last_digit = Range(Position(line, 23), Position(line, 24))
    document.edit(last_digit, "9")
    assert [found.code for found in checker.check(document)] == ["invalid-debug-info"]
    document.edit(last_digit, "7")
    assert not checker.check(document)


def test_an_unlocated_call_with_an_undefined_label_gets_both_findings():
    text = module(
        "> call void @llvm.dbg.label(metadata !9)\ndeclare void @llvm.dbg.label(metadata)"
    )
    codes = [found.code for found in checker.check(Document(text, 17))]
    assert codes == ["missing-debug-location", "undefined-metadata"]
