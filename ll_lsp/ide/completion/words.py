"""Keywords, types and attributes."""

from collections.abc import Iterable, Iterator

from ll_lsp.ide.completion import values
from ll_lsp.ide.completion.context import Context
from ll_lsp.ide.completion.items import Blank, Item, Kind, Template, best
from ll_lsp.llvm import attributes, features, glossary, keywords, opcodes, types
from ll_lsp.llvm.attributes import MEMORY_LOCATIONS
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.glossary import Kind as Meaning
from ll_lsp.llvm.memory_effects import MODE_WORDS
from ll_lsp.llvm.opcodes import CALLS, FLAGS_BY_OPCODE
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model.attribute_sites import type_class
from ll_lsp.syntax.parser import shared_parser

_COMMON_TYPES = ("i32", "i64", "i1", "i8", "i16", "i128", "float", "double")
_WITHOUT_RESULT = (opcodes.TERMINATORS - {*CALLS, "catchswitch"}) | {"store", "fence"}
_CONSTANT_OPERATIONS = {"getelementptr", "blockaddress", "splat", "asm"}
_ONLY_ON_FUNCTIONS = {"gc", "personality", "prefalign", "prefix", "prologue"}


def items(context: Context) -> Iterator[Item]:
    expected, release = context.expected, context.module.release
    if context.typed[:1] in ("#", "$"):
        yield from _numbered(context)
    elif context.is_at_start:
        yield from _openings(context)
    elif context.typed[:1] not in ("%", "@"):
        if "PREDICATE" in expected:
            yield from _predicates(context)
        if "CSTRING" in expected and not context.is_before_callee:
            yield from _keywords(_constants(context), Meaning.CONSTANT)
        if "TYPE" in expected:
            yield from (Item(word, Kind.TYPE) for word in _types(context))
        if "FLAG" in expected:
            opcode = context.last if context.last in FLAGS_BY_OPCODE else context.opcode
            flags = FLAGS_BY_OPCODE.get(opcode, frozenset())
            yield from _keywords(sorted(flags.difference(context.words)), Meaning.FLAG)
        if "ORDERING" in expected:
            yield from _keywords(sorted(keywords.ORDERINGS), Meaning.ORDERING)
        if context.opcode == "atomicrmw" and "BINARY" in expected and "CAST" not in expected:
            yield from _keywords(sorted(keywords.ATOMIC_OPERATIONS), Meaning.ATOMIC_OPERATION)
        if context.last == "comdat" and context.tokens[0].type == "COMDAT_DEF":
            yield from _keywords(sorted(keywords.COMDAT_KINDS))
        if "MODIFIER" in expected:
            yield from _keywords(_modifiers(context), Meaning.LINKAGE, Meaning.KEYWORD)
        if "CONVENTION" in expected:
            known = (word for word, info in CONVENTIONS.items() if release in info.releases)
            yield from _keywords(known, Meaning.CONVENTION)
        if "GROUP" in expected and "WORD" in expected:
            yield from _attributes(context)
        yield from _keywords(_spelled_out(context), Meaning.KEYWORD, Meaning.FLAG)


def _keywords(words: Iterable[str], *kinds: Meaning) -> Iterator[Item]:
    for word in words:
        meaning = glossary.meaning(word, *kinds)
        yield Item(word, Kind.KEYWORD, documentation=meaning.text if meaning else "")


def _openings(context: Context) -> Iterator[Item]:
    if context.cursor.function is None:
        top_level = sorted(keywords.TOP_LEVEL - {"deplibs"})
        return _keywords(["type"] if context.has_result else top_level)
    words = opcodes.OPCODES | keywords.TAIL_MARKERS
    words -= _WITHOUT_RESULT if context.has_result else set()
    return _keywords(sorted(words), Meaning.INSTRUCTION, Meaning.KEYWORD, Meaning.FLAG)


def _predicates(context: Context) -> Iterator[Item]:
    if "fcmp" in context.words:
        return _keywords(sorted(keywords.FLOAT_PREDICATES), Meaning.FLOAT_PREDICATE)
    return _keywords(sorted(keywords.INTEGER_PREDICATES), Meaning.INTEGER_PREDICATE)


def _constants(context: Context) -> list[str]:
    type_ = values.wanted_type(context)
    if type_ is types.TOKEN or context.last == "within":
        return ["none"]
    own = ["true", "false"] if type_ is types.I1 else []
    own += ["null"] if isinstance(type_, types.PointerType) else []
    poison = ["poison"] if context.module.release in features.POISON else []
    return [] if type_ is types.VOID else [*own, *poison, "undef", "zeroinitializer"]


def _types(context: Context) -> Iterable[str]:
    has_ptr = not context.module.typed_pointers
    words = dict.fromkeys(["ptr", *_COMMON_TYPES, *types.KEYWORD_TYPES])
    return (word for word in words if has_ptr or word != "ptr")


def _modifiers(context: Context) -> list[str]:
    if context.opcode == "cmpxchg":
        return ["weak"]
    words = keywords.MODIFIERS
    if context.is_in_header:
        address = keywords.UNNAMED_ADDRESS
        words = words - address if context.is_before_callee else address
    return sorted(words.difference(context.words))


def _spelled_out(context: Context) -> list[str]:
    """The keywords that the grammar itself names."""
    literals = shared_parser().literals
    words = {word for name in context.expected if (word := literals.get(name, "")).isidentifier()}
    words -= {"null", "range", "elementwise", *types.KEYWORD_TYPES} - (
        set() if "TYPE" in context.expected else {"label"}
    )
    if "CSTRING" in context.expected:
        words -= opcodes.OPCODES - _CONSTANT_OPERATIONS
        words -= set() if context.is_before_callee else {"asm"}
    if context.tokens and context.tokens[0].type == "GLOBAL_DEF":
        words -= _ONLY_ON_FUNCTIONS
    elif context.is_in_header:
        words.discard("code_model")
    return sorted(words - {"align"} if "GROUP" in context.expected else words)


def _attributes(context: Context) -> Iterator[Item]:
    """The attributes that the release allows in this position, and on this type."""
    release, type_ = context.module.release, None
    written = context.words[context.brackets[-1].items[-1] :]
    if context.is_before_callee:
        where = attributes.AttrPosition.RESULT
    elif context.brackets[1:] and context.words[0] != "attributes":
        where = attributes.AttrPosition.PARAMETER
        type_ = context.type_from(context.brackets[-1].items[-1])
    elif context.tokens[0].type == "GLOBAL_DEF":
        return
    else:
        where = attributes.AttrPosition.FUNCTION
        written = written[::-1][: [*written[::-1], ")"].index(")")]
    for name, info in attributes.ATTRIBUTES.items():
        suits = type_ is None or release in info.types[type_class(type_)]
        if release in info.places[where] and suits and name not in written:
            meaning = glossary.meaning(name, Meaning.ATTRIBUTE)
            template = () if release in info.bare else _with_argument(context, info)
            yield Item(name, Kind.ATTRIBUTE, "", meaning.text if meaning else "", template)


def _with_argument(context: Context, info: attributes.AttributeInfo) -> Template:
    example = info.argument.value
    if context.words[0] == "attributes" and info.name in ("align", "alignstack"):
        return f"{info.name}=", Blank("8")
    if example.startswith("("):
        return f"{info.name}(", Blank(example[1:-1]), ")"
    return f"{info.name} ", Blank(example.strip())


def is_in_attribute(context: Context) -> bool:
    """Between the parentheses of one that takes words."""
    opener = context.brackets[-1].opener
    return opener > 0 and context.words[opener - 1] in ("memory", "captures", "nofpclass")


def attribute_arguments(context: Context) -> Iterator[Item]:
    opener = context.brackets[-1].opener
    name, written = context.words[opener - 1], context.words[opener + 1 :]
    if name == "nofpclass":
        yield from _keywords(word for word in arguments.FLOAT_CLASSES if word not in written)
        return
    is_memory, release = name == "memory", context.module.release
    if not is_memory or context.last != ",":  # The default access comes first.
        yield from _keywords(MODE_WORDS if is_memory else arguments.CAPTURE_COMPONENTS)
    if context.last in ("(", ","):
        locations = (word for word, known in MEMORY_LOCATIONS.items() if release in known)
        for word in locations if is_memory else ["ret"]:
            if word not in written:
                yield Item(word, Kind.FIELD, template=(f"{word}: ",))


def _numbered(context: Context) -> Iterator[Item]:
    """Attribute groups and comdats."""
    sigil = context.typed[0]
    if ("GROUP" if sigil == "#" else "COMDAT_NAME") in context.expected:
        defined = sorted(context.module.names(sigil), key=lambda name: (len(name), name))
        for name in best(context.typed, defined):
            entity = context.module.lookup(name)
            definition = entity.text().partition("= ")[2] if entity else ""
            yield Item(name, Kind.REFERENCE, definition[:200])
    elif sigil == "#" and context.is_at_start and context.cursor.function:
        yield from _keywords(sorted(keywords.DEBUG_RECORDS), Meaning.DEBUG_RECORD)


def named_types(context: Context) -> Iterator[Item]:
    if "TYPE" in context.expected and context.typed[:1] not in ("@", "#", "$"):
        for name in best(context.typed, context.module.names("%")):
            yield Item(name, Kind.TYPE)
