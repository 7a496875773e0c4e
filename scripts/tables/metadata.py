"""The fields of specialised metadata nodes, and the words that they take.

No header lists the fields, so they are named here and each `llvm-as` says what it makes of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from tables.merging import is_newest, kept, rows_of, spell_releases
from tables.toolchain import Toolchain

# A field is `name` if it takes metadata, and else `name:kind`. `ll_lsp/llvm/metadata.py` has the
# kinds. `|node` marks an integer in whose place some releases take metadata.
_PLACE = "file line:u32"
_LAYOUT = "size:u64|node align:u32"
_BOUNDS = "lowerBound:i64|node upperBound:i64|node stride:i64|node"
_NODES = {
    "DILocation": """line:u32 column:u16 scope:non-null inlinedAt isImplicitCode:bool
        atomGroup:u64 atomRank:u8""",
    "DIAssignID": "",
    "DIExpression": "",
    "DIArgList": "",
    "GenericDINode": "tag:DW_TAG header:string operands:list",
    "DISubrange": f"count:count|node {_BOUNDS}",
    "DIGenericSubrange": f"count:i64|node {_BOUNDS}",
    "DISubrangeType": f"""name:string {_PLACE} scope baseType {_LAYOUT} flags:DIFlag {_BOUNDS}
        bias:i64|node""",
    "DIEnumerator": "name:string value:integer isUnsigned:bool",
    "DIBasicType": f"""tag:DW_TAG name:string {_PLACE} scope {_LAYOUT} dataSize:u32
        encoding:DW_ATE num_extra_inhabitants:u32 flags:DIFlag""",
    "DIFixedPointType": f"""tag:DW_TAG name:string {_PLACE} scope {_LAYOUT} encoding:DW_ATE
        flags:DIFlag kind:fixed-point factor:i64 numerator:integer denominator:integer""",
    "DIStringType": f"""tag:DW_TAG name:string stringLength stringLengthExpression
        stringLocationExpression {_LAYOUT} encoding:DW_ATE""",
    "DIDerivedType": f"""tag:DW_TAG name:string scope {_PLACE} baseType {_LAYOUT} offset:u64|node
        flags:DIFlag extraData dwarfAddressSpace:u32 annotations ptrAuthKey:u3
        ptrAuthIsAddressDiscriminated:bool ptrAuthExtraDiscriminator:u16 ptrAuthIsaPointer:bool
        ptrAuthAuthenticatesNullValues:bool""",
    "DICompositeType": f"""tag:DW_TAG name:string scope {_PLACE} baseType {_LAYOUT} offset:u64|node
        flags:DIFlag elements runtimeLang:DW_LANG enumKind:DW_APPLE_ENUM_KIND vtableHolder
        templateParams identifier:string discriminator dataLocation associated allocated
        rank:i64|node annotations num_extra_inhabitants:u32 specification bitStride""",
    "DISubroutineType": "flags:DIFlag cc:DW_CC types",
    "DIFile": "filename:string directory:string checksumkind:CSK checksum:string source:string",
    "DICompileUnit": """language:DW_LANG sourceLanguageName:DW_LNAME sourceLanguageVersion:u32
        file:non-null producer:string isOptimized:bool flags:string runtimeVersion:u32
        splitDebugFilename:string emissionKind:emission enums retainedTypes globals imports macros
        dwoId:u64 splitDebugInlining:bool debugInfoForProfiling:bool gnuPubnames:bool
        nameTableKind:name-table debugBaseAddress:bool rangesBaseAddress:bool sysroot:string
        sdk:string dialect:DW_LLVM_LANG_DIALECT""",
    "DISubprogram": f"""name:string linkageName:string scope {_PLACE} type isLocal:bool
        isDefinition:bool scopeLine:u32 containingType virtuality:DW_VIRTUALITY virtualIndex:u32
        thisAdjustment:i32 flags:DIFlag spFlags:DISPFlag isOptimized:bool unit templateParams
        declaration retainedNodes thrownTypes annotations targetFuncName:string
        keyInstructions:bool""",
    "DILexicalBlock": f"scope:non-null {_PLACE} column:u16",
    "DILexicalBlockFile": "scope:non-null file discriminator:u32",
    "DICommonBlock": f"scope declaration name:string {_PLACE}",
    "DINamespace": "name:string scope exportSymbols:bool",
    "DIMacro": "type:DW_MACINFO line:u32 name:string value:string",
    "DIMacroFile": "type:DW_MACINFO line:u32 file nodes",
    "DIModule": f"""scope name:string configMacros:string includePath:string isysroot:string
        sysroot:string apinotes:string {_PLACE} isDecl:bool""",
    "DITemplateTypeParameter": "name:string type defaulted:bool",
    "DITemplateValueParameter": "tag:DW_TAG name:string type defaulted:bool value",
    "DIGlobalVariable": f"""name:name linkageName:string scope {_PLACE} type isLocal:bool
        isDefinition:bool declaration templateParams align:u32 annotations""",
    "DILocalVariable": f"""name:string arg:u16 scope:non-null {_PLACE} type flags:DIFlag align:u32
        annotations""",
    "DILabel": f"""scope:non-null name:string {_PLACE} column:u16 isArtificial:bool
        coroSuspendIdx:u64""",
    "DIGlobalVariableExpression": "var expr",
    "DIObjCProperty": f"name:string {_PLACE} setter:string getter:string attributes:u32 type",
    "DIImportedEntity": f"tag:DW_TAG name:string scope entity {_PLACE} elements",
}

# The words that no `.def` file lists: a node that takes them, and their values.
_LISTED_WORDS = {
    "emission": (
        "DICompileUnit(emissionKind",
        {"NoDebug": 0, "FullDebug": 1, "LineTablesOnly": 2, "DebugDirectivesOnly": 3},
    ),
    "name-table": ("DICompileUnit(nameTableKind", {"Default": 0, "GNU": 1, "None": 2, "Apple": 3}),
    "fixed-point": ("DIFixedPointType(kind", {"Binary": 0, "Decimal": 1, "Rational": 2}),
    "CSK": ("DIFile(checksumkind", {"CSK_MD5": 1, "CSK_SHA1": 2, "CSK_SHA256": 3}),
    "DW_LLVM_LANG_DIALECT": (
        "DICompileUnit(dialect",
        {"DW_LLVM_LANG_DIALECT_simt": 1, "DW_LLVM_LANG_DIALECT_tile": 2},
    ),
}
_DWARF_WORD = re.compile(
    r"^HANDLE_(DW_(?:TAG|OP|LANG|LNAME|ATE|VIRTUALITY|CC|APPLE_ENUM_KIND))\((\w+),\s*(\w+)", re.M
)
_ENUMERATED_WORD = re.compile(r"^ +((DW_OP(?=_LLVM)|DW_MACINFO)_\w+) = (0x\w+)", re.M)
_FLAG = re.compile(r"^HANDLE_(DI|DISP)_FLAG\((.*), (?!Zero|Largest)(\w+)\)", re.M)
_STOP = "stop: 0"
"""A field that no node has. A complaint about it shows that all before it was read."""


def field_table(toolchains: list[Toolchain], previous: str) -> str:
    """A row for each node, with `-` as its field, and then one for each of its fields."""
    rows = ["node\tfield\tkind\treleases\trequired\ttakes metadata"]
    known = {(node[1:], name): cells for node, name, _, *cells in rows_of(previous)}

    def others(node: str, name: str) -> list[set[int]]:
        return [kept(cell, toolchains) for cell in known.get((node, name), ("-", "-", "-"))]

    for node, fields in _NODES.items():
        kinds = {name: kind or "node" for name, _, kind in map(_split, fields.split())}
        readers = [t for t in toolchains if "expected metadata type" not in _ask(t, node, "")]
        having = others(node, "-")[0] | {t.release for t in readers}
        if node == "DIArgList":  # Later releases read it only inside a function.
            first = min(having)
            having |= {t.release for t in toolchains if t.release >= first}
        rows.append(f"!{node}\t-\t-\t{spell_releases(having)}\t-\t-")
        required = {t.release: _required(t, node, kinds) for t in readers}
        for name, kind in kinds.items():
            read, needed, nodes = others(node, name)
            for toolchain in readers:
                answer = _ask(toolchain, node, f"{name}: !0, {_STOP}")
                if f"invalid field '{name}'" in answer:
                    continue
                read.add(toolchain.release)
                if name in required[toolchain.release]:
                    needed.add(toolchain.release)
                if "invalid field 'stop'" in answer:
                    nodes.add(toolchain.release)
            cells = map(spell_releases, (read, needed, nodes))
            rows.append("\t".join((f"!{node}", name, kind.removesuffix("|node"), *cells)))
    return "\n".join(rows) + "\n"


def _split(field: str) -> tuple[str, str, str]:
    return field.partition(":")


def _ask(toolchain: Toolchain, node: str, fields: str) -> str:
    return toolchain.complaints(f"!0 = distinct !{node}({fields})")


def _required(toolchain: Toolchain, node: str, kinds: dict[str, str]) -> list[str]:
    samples = {"node": "!0", "non-null": "!0", "string": '"a"', "name": '"a"'}
    names: list[str] = []
    while True:
        fields = ", ".join(f"{name}: {samples.get(kinds[name], '1')}" for name in names)
        missing = re.search(r"missing required field '(\w+)'", _ask(toolchain, node, fields))
        if not missing:
            return names
        names.append(missing[1])


def word_table(toolchains: list[Toolchain], previous: str) -> str:
    """Each word's value is that of the last release to read it."""
    values: dict[tuple[str, str], int] = {}
    releases: dict[tuple[str, str], set[int]] = defaultdict(set)
    for family, word, number, cell in rows_of(previous):
        if others := kept(cell, toolchains):
            values[family, word], releases[family, word] = int(number), others
    for toolchain in toolchains:
        for family, word, value in _words_in_headers(toolchain):
            if is_newest(toolchain, releases[family, word]):
                values[family, word] = value
            releases[family, word].add(toolchain.release)
    for family, (opening, words) in _LISTED_WORDS.items():
        for word, value in words.items():
            values[family, word] = value
            probe = f"!0 = distinct !{opening}: {word}, {_STOP})"
            readers = {t.release for t in toolchains if "field 'stop'" in t.complaints(probe)}
            releases[family, word] = releases[family, word] | readers
    rows = [
        f"{family}\t{word}\t{values[family, word]}\t{spell_releases(releases[family, word])}"
        for family, word in sorted(values, key=lambda key: (key[0], values[key], key[1]))
    ]
    return "\n".join(["kind\tword\tvalue\treleases", *rows]) + "\n"


def _words_in_headers(toolchain: Toolchain) -> Iterator[tuple[str, str, int]]:
    headers = toolchain.prefix / "include" / "llvm"
    for family, value, name in _DWARF_WORD.findall(
        (headers / "BinaryFormat/Dwarf.def").read_text()
    ):
        yield family, f"{family}_{name}", int(value, 0)
    enumerations = (headers / "BinaryFormat/Dwarf.h").read_text()
    for word, family, value in _ENUMERATED_WORD.findall(enumerations):
        yield family, word, int(value, 0)
    for family, value, name in _FLAG.findall((headers / "IR/DebugInfoFlags.def").read_text()):
        terms = re.findall(r"(\d+)u?(?: << (\d+))?", value)
        bits = sum(int(base) << int(shift or 0) for base, shift in terms)
        yield f"{family}Flag", f"{family}Flag{name}", bits
