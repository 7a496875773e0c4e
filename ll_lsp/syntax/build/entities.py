"""Builds top-level entities."""

from collections.abc import Iterable
from typing import Any

from ll_lsp.llvm import keywords, types
from ll_lsp.syntax import ast
from ll_lsp.syntax.build.base import BaseBuilder, Malformed, Parts, builds

_PREFIX_ORDER = (
    keywords.LINKAGES,
    keywords.PREEMPTION,
    keywords.VISIBILITIES,
    keywords.DLL_STORAGE,
    {"thread_local"},
    keywords.UNNAMED_ADDRESS,
    {"addrspace"},
    {"externally_initialized"},
)
_FUNCTION_PREFIX_ORDER = _PREFIX_ORDER[:4]
_FUNCTION_SUFFIX_ORDER = (
    keywords.UNNAMED_ADDRESS,
    {"addrspace"},
    {"attribute"},
    *({word} for word in ("section", "partition", "comdat", "align", "prefalign", "gc")),
    *({word} for word in ("prefix", "prologue", "personality")),
)
_VARIABLE_PROPERTIES = {"section", "partition", "code_model", "comdat"} | keywords.SANITIZER_OPTIONS
_ATTRIBUTES = (ast.Attribute, ast.StringAttribute, ast.GroupRef)


class EntityBuilder(BaseBuilder):
    @builds
    def directive(self, parts: Parts) -> ast.Directive:
        keyword = parts[1] if parts[0].text in ("target", "module") else parts[0]
        value = parts.find(ast.Text)
        is_target = value is not None and parts[0].text == "target"
        return ast.Directive(keyword, value, self.read_string(value) if value and is_target else "")

    @builds
    def type_definition(self, parts: Parts) -> ast.TypeDefinition:
        return ast.TypeDefinition(self.name(parts[0]), parts.find(ast.TypeRef))

    @builds
    def comdat(self, parts: Parts) -> ast.Comdat:
        if parts[3].text not in keywords.COMDAT_KINDS:
            raise Malformed(parts[3], f"`{parts[3].text}` is not a kind of comdat, such as `any`")
        return ast.Comdat(self.name(parts[0]), parts[3])

    @builds
    def attribute_group(self, parts: Parts) -> ast.AttributeGroup:
        return ast.AttributeGroup(self.name(parts[1]), parts.attributes)

    @builds
    def metadata_definition(self, parts: Parts) -> ast.MetadataDefinition:
        return ast.MetadataDefinition(self.name(parts[0]), parts.word("distinct"), parts[-1])

    @builds
    def named_metadata(self, parts: Parts) -> ast.NamedMetadata:
        return ast.NamedMetadata(parts[0], parts.all(ast.Metadata))

    @builds
    def summary_entry(self, parts: Parts) -> ast.SummaryEntry:
        for token in parts[3].inner:
            if token.type == "SUMMARY":
                self.add(ast.SummaryRef(token.slot), token)
        return ast.SummaryEntry(self.name(parts[0]), parts[2])

    def thread_local(self, children: list[Any]) -> ast.Word:
        if children[1:] and children[2].text not in keywords.THREAD_LOCAL_MODELS:
            raise Malformed(children[2], "expected `localdynamic`, `initialexec` or `localexec`")
        return ast.Word("MODIFIER", "thread_local", children[0].start, children[-1].end)

    @builds
    def variable(self, parts: Parts) -> ast.Variable:
        type_ref = parts.one(ast.TypeRef)
        initializer = parts.find(ast.Value)
        if initializer:
            initializer.type, initializer.type_ref = type_ref.type, type_ref
        variable = ast.Variable(
            **self._common_fields(parts, type_ref, _VARIABLE_PROPERTIES),
            initializer=initializer,
            align=parts.find(ast.Align),
            attributes=parts.attributes,
        )
        external = variable.has("external") or variable.has("extern_weak")
        if external and initializer:
            message = f"a variable marked `{variable.linkage}` is only declared and takes no value"
            raise Malformed(initializer, message)
        if not external and not initializer:
            message = "expected an initial value after this type, or `external` to only declare it"
            raise Malformed(type_ref, message)
        return variable

    @builds
    def alias(self, parts: Parts) -> ast.Alias:
        common = self._common_fields(parts, parts.one(ast.TypeRef), {"partition"})
        misfits = [*parts.tokens("EXTERNALLY_INITIALIZED"), *parts.all(ast.Align)]
        if common["keyword"].text == "alias":
            misfits += common["attachments"]
        if misfits:
            raise Malformed(misfits[0], f"an {common['keyword'].text} cannot have this")
        return ast.Alias(**common, target=parts.values[0])

    def _common_fields(
        self, parts: Parts, type_ref: ast.TypeRef, allowed: set[str]
    ) -> dict[str, Any]:
        keyword = parts.index(type_ref) - 1
        _check_order(parts[2:keyword], _PREFIX_ORDER)
        properties = parts.all(ast.Property)
        for item in properties:
            if item.keyword.text not in allowed:
                raise Malformed(item.keyword, f"`{item.keyword.text}` does not belong here")
        return {
            "name": self.name(parts[0]),
            "keyword": parts[keyword],
            "modifiers": parts.tokens("MODIFIER", "EXTERNALLY_INITIALIZED"),
            "value_type": type_ref.type,
            "type_ref": type_ref,
            "space": parts.find(ast.AddressSpace),
            "properties": properties,
            "attachments": parts.all(ast.Attachment),
        }

    @builds
    def parameter(self, parts: Parts) -> ast.Parameter:
        name = parts.token("LOCAL")
        return ast.Parameter(parts[0], parts.attributes, self.name(name) if name else None)

    @builds
    def parameter_list(self, parts: Parts) -> ast.ParameterList:
        return ast.ParameterList(parts.all(ast.Parameter), parts.word("..."))

    @builds
    def function_header(self, parts: Parts) -> ast.FunctionHeader:
        parameters = parts.one(ast.ParameterList)
        middle = parts.index(parameters)
        result, name = parts[middle - 2 : middle]
        _check_order(Parts(parts[:middle]).tokens("MODIFIER"), _FUNCTION_PREFIX_ORDER)
        suffix = [part for part in parts[middle + 1 :] if not isinstance(part, ast.Attachment)]
        _check_order(suffix[:-1] if parts[0].text == "define" else suffix, _FUNCTION_SUFFIX_ORDER)
        parameter_types = tuple([parameter.type_ref.type for parameter in parameters.items])
        signature = types.FunctionType(result.type, parameter_types, bool(parameters.ellipsis))
        return ast.FunctionHeader(
            name=self.name(name),
            keyword=parts[0],
            modifiers=parts.tokens("MODIFIER"),
            value_type=signature,
            space=parts.find(ast.AddressSpace),
            properties=parts.all(ast.Property),
            attachments=parts.all(ast.Attachment),
            convention=parts.find(ast.Convention),
            result_attributes=parts.attributes,
            result=result,
            parameter_list=parameters,
            parameters=parameters.items,
            attributes=tuple([part for part in suffix if isinstance(part, _ATTRIBUTES)]),
            signature=signature,
        )

    @builds
    def property(self, parts: Parts) -> ast.Property:
        if comdat := parts.token("COMDAT_NAME"):
            return ast.Property(parts[0], self.add(ast.ComdatRef(comdat.slot), comdat))
        return ast.Property(parts[0], next(iter(parts.values), parts.find(ast.String)))


def _check_order(parts: Iterable[Any], order: tuple[Iterable[str], ...]) -> None:
    """The grammar takes modifiers in any order; LLVM takes each kind once, in one order."""
    reached, previous = -1, ""
    for part in parts:
        kind = _kind(part)
        if kind == "align" and reached <= 2:
            kind = "attribute"
        rank = next((rank for rank, kinds in enumerate(order) if kind in kinds), None)
        shown = "an attribute" if kind == "attribute" else f"`{kind}`"
        if rank is None:
            raise Malformed(part, f"{shown} does not belong here")
        if rank < reached:
            raise Malformed(part, f"{shown} must come before {previous}")
        if rank == reached and kind != "attribute":
            raise Malformed(part, f"{shown} cannot be given as well as {previous}")
        reached, previous = rank, shown


def _kind(part: Any) -> str:
    if isinstance(part, ast.Word):
        return part.text
    if isinstance(part, ast.Property):
        return part.keyword.text
    if isinstance(part, ast.AddressSpace):
        return "addrspace"
    return "align" if isinstance(part, ast.Attribute) and part.name == "align" else "attribute"
