"""Builds the tables of intrinsics, one for each target.

`ll_lsp.llvm.intrinsics` describes the format, and `ll_lsp.llvm.type_patterns` the signatures.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ll_lsp.llvm.releases import DEFAULT
from tables.merging import is_newest, kept, rows_of, spell_releases
from tables.toolchain import Record, Toolchain

HEADING = "# releases\tresults\tparameters\tproperties; then the names that share them, indented"
FIRST_WITHOUT_MMX = 20
FIRST_WITH_WASM_TYPES = 23
_OVERLOADS = {
    "Any": "any",
    "iAny": "anyint",
    "fAny": "anyfloat",
    "vAny": "anyvector",
    "iPTRAny": "anyptr",
    "pAny": "anyptr",
}
_CONSTRAINED = {
    0x00: "any",
    0x01: "anyint",
    0x02: "anyfloat",
    0x10: "anyvector",
    0x11: "anyintvector",
    0x12: "anyfloatvector",
    0x13: "anyptrvector",
    0x21: "anyscalarint",
    0x22: "anyscalarfloat",
    0x23: "anyptr",
}
"""Since LLVM 23, an overload's encoding ends in a digit for its shape and one for its elements."""
_FIXED = {
    "isVoid": "...",
    "MetadataVT": "Metadata",
    "OtherVT": "sl_s",
    "externref": "to:10:sl_s",
    "funcref": "p20",
    "exnref": "?",
    "aarch64svcount": "taarch64.svcountt",
}
_DERIVED = {
    "LLVMMatchType": "same:{}",
    "LLVMExtendedType": "wider:{}",
    "LLVMTruncatedType": "narrower:{}",
    "LLVMVectorElementType": "element:{}",
    "LLVMVectorOfBitcastsToInt": "bits:{}",
    "LLVMHalfElementsVectorType": "part:{}:2",
    "LLVMOneNthElementsVectorType": "part:{}:{parts}",
    "LLVMSubdivide2VectorType": "split:{}:2",
    "LLVMSubdivide4VectorType": "split:{}:4",
    "LLVMVectorSameWidth": "lanes:{}:{element}",
    "LLVMScalarOrSameVectorWidth": "lanes:{}:{element}",
    "LLVMPointerTo": "to:0:same:{}",
    "LLVMPointerToElt": "to:0:element:{}",
    "LLVMVectorOfAnyPointersToElt": "anyptrs:{}",
    "LLVMAnyPointerToElt": "anyptr",
}
_DERIVED_OVERLOADS = ("LLVMVectorOfAnyPointersToElt", "LLVMAnyPointerToElt")
_IRRELEVANT = ("ArgInfo", "IntrRead", "IntrWrite")


class _Row(NamedTuple):
    results: str
    parameters: str
    properties: tuple[str, ...]

    @property
    def judged(self) -> tuple[str, ...]:
        """What decides whether a call is valid."""
        limits = [word for word in self.properties if ":immarg" in word or ":range" in word]
        return (self.results, self.parameters, *limits)


def intrinsic_tables(toolchains: Sequence[Toolchain], previous: dict[str, str]) -> dict[str, str]:
    """Each target's table.

    Releases that judge calls alike share properties: the default release's, or else the newest's.
    """
    rows: dict[tuple[str, ...], _Row] = {}
    releases: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for target, table in previous.items():
        for name, row, cell in _read_table(table):
            if others := kept(cell, toolchains):
                key = (target, name, *row.judged)
                rows[key], releases[key] = row, others
    for toolchain in toolchains:
        reader = _Reader(toolchain.records("Intrinsics.td"), toolchain.release)
        for target, name, row in reader.intrinsics():
            key = (target, name, *row.judged)
            if toolchain.release == DEFAULT or (
                DEFAULT not in releases[key] and is_newest(toolchain, releases[key])
            ):
                rows[key] = row
            releases[key].add(toolchain.release)
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, row in rows.items():
        cells = (spell_releases(releases[key]), *row[:2], " ".join(row.properties) or "-")
        groups[key[0]]["\t".join(cells)].append(key[1])
    return {target: _spell_table(table) for target, table in groups.items()}


def _read_table(table: str) -> Iterator[tuple[str, _Row, str]]:
    """Each name, with its row and the cell of its releases."""
    for cells in rows_of(table):
        if len(cells) > 1:
            releases, results, parameters, properties = cells
            row = _Row(results, parameters, tuple(properties.split()))
        else:
            yield cells[0].strip(), row, releases


def _spell_table(groups: dict[str, list[str]]) -> str:
    lines = [HEADING]
    for names, heading in sorted((sorted(names), heading) for heading, names in groups.items()):
        lines += [heading, *(f" {name}" for name in names)]
    return "\n".join(lines) + "\n"


class _Reader:
    """Reads one release's TableGen records."""

    def __init__(self, records: dict[str, Any], release: int) -> None:
        self.records = records
        self.release = release
        properties = (records[name] for name in records["!instanceof"]["IntrinsicProperty"])
        self.defaults = [record for record in properties if record.get("IsDefault")]

    def intrinsics(self) -> Iterator[tuple[str, str, _Row]]:
        records = {key: self.records[key] for key in self.records["!instanceof"]["Intrinsic"]}
        targets = {record["TargetPrefix"] for record in records.values()}
        for key, record in records.items():
            name = record["LLVMName"] or key.replace("int_", "llvm.", 1).replace("_", ".")
            target = record["TargetPrefix"]
            if not target and name.split(".")[1] in targets:
                continue  # Filed in the wrong table, where LLVM never finds it.
            results, parameters = self._all(record["RetTypes"]), self._all(record["ParamTypes"])
            slots = self._slots([*results, *parameters])
            row = _Row(
                " ".join(self._pattern(result, slots) for result in results) or "-",
                " ".join(self._pattern(parameter, slots) for parameter in parameters) or "-",
                tuple(sorted(set(self._properties(record)))),
            )
            short = name.removeprefix(f"llvm.{target}." if target else "llvm.")
            yield target or "generic", short, row

    def _all(self, references: list[Record]) -> list[Record]:
        return [self.records[reference["def"]] for reference in references]

    def _slots(self, types: list[Record]) -> list[int]:
        """For each overload that a pattern can refer to, its place among all the overloads."""
        overloads = [
            record
            for record in types
            if record["VT"]["def"] in _OVERLOADS or _class_of(record) in _DERIVED_OVERLOADS
        ]
        return [slot for slot, record in enumerate(overloads) if record["VT"]["def"] in _OVERLOADS]

    def _pattern(self, record: Record, slots: list[int]) -> str:
        value_type: str = record["VT"]["def"]
        if {"LLVMMatchType", "LLVMDependentType"}.intersection(record["!superclasses"]):
            return self._derived(record, slots)
        if "LLVMAnyType" in record["!superclasses"] and record["Sig"][2:]:
            return _CONSTRAINED[record["Sig"][2]]
        if value_type == "iPTR":
            return self._pointer(record, slots)
        if value_type == "x86mmx" and self.release >= FIRST_WITHOUT_MMX:
            return "v1i64"
        if value_type in ("externref", "funcref") and self.release >= FIRST_WITH_WASM_TYPES:
            return f"twasm.{value_type}t"
        return _OVERLOADS.get(value_type) or _FIXED.get(value_type, value_type)

    def _derived(self, record: Record, slots: list[int]) -> str:
        template = _DERIVED[_class_of(record)]
        element = self._lane_element(record, slots) if "{element}" in template else ""
        parts = record["Sig"][-1] if "{parts}" in template else 0
        slot = record["OverloadIndex"] if "OverloadIndex" in record else slots[record["Number"]]
        return template.format(slot, element=element, parts=parts)

    def _lane_element(self, record: Record, slots: list[int]) -> str:
        if "ElTy" in record:
            element = self.records[record["ElTy"]["def"]]
            return self._pattern(element, slots) if "VT" in element else str(element["!name"])
        # Later releases keep only the element's encoding, after the two codes of the pattern.
        for name in self.records["!instanceof"]["LLVMType"]:
            if self.records[name]["Sig"] == record["Sig"][2:]:
                return self._pattern(self.records[name], slots)
        raise ValueError(f"unknown element type in {record['!name']}")

    def _pointer(self, record: Record, slots: list[int]) -> str:
        if "ElTy" not in record:
            return f"p{record['Sig'][1] if len(record['Sig']) > 1 else 0}"
        pointee = self._pattern(self.records[record["ElTy"]["def"]], slots)
        space = record["AddrSpace"]
        return f"p{space}" if pointee == "i8" else f"to:{space}:{pointee}"

    def _properties(self, intrinsic: Record) -> Iterator[str]:
        records = self._all(intrinsic["IntrProperties"])
        if not intrinsic.get("DisableDefaultAttributes", True):
            records += self.defaults
        for record in records:
            kind = _class_of(record)
            if kind in _IRRELEVANT:
                continue
            if "ArgNo" in record:
                yield self._operand_property(record)
            else:
                yield re.sub("^intr", "", record["!name"].lower())

    def _operand_property(self, record: Record) -> str:
        # Positions count the result as 0 since `AttrIndex` came.
        index = record["ArgNo"] - ("AttrIndex" in self.records["!instanceof"])
        values = [record[key] for key in ("Lower", "Upper", "Align", "Bytes") if key in record]
        words = ["result" if index < 0 else index, _class_of(record).lower(), *values]
        return ":".join(map(str, words))


def _class_of(record: Record) -> str:
    return str(record["!superclasses"][-1])
