"""A name's short form: text, with a fold for each part that is left out."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.ide.demangling import MAX_SPELLING, demangled
from ll_lsp.ide.short_names.pieces import Pieces, is_group, items_in, pieces_of, split
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import names

MAX_LENGTH = 100
"""VS Code matches only a label's first 128 characters."""

_MAX_NESTING = 8
_SUFFIX = lazy.regex(r"(?:\.(?:[a-z_]+|\d+|[0-9A-F]{8,}))+$")
_UNIQUE_SUFFIX = lazy.regex(r"\.(?:llvm|__uniq)\.\w+")
_PHRASE = lazy.regex(r"[A-Za-z][A-Za-z#\d -]*? (?:for|to|of) ")
_NOISE = lazy.regex(r"\b(?:__cxx11|__1|__ndk1|_V2)::|\(anonymous namespace\)::|\[abi:\w+\]")
_MSVC_NOISE = lazy.regex(r"\b(?:class|struct|union|enum) |`anonymous namespace'::|`\d+'::")
_NAMELESS = lazy.regex(r"\$_\d|'(?:lambda|unnamed)|\{|<lambda|__lambda|\*")
_NAME = lazy.regex(r"~?[\w$'`]")
_TYPE_PARAMETER = lazy.regex(r"(?:&|\*const |\*)?(?:mut )?[A-Z]")
_MSVC_FUNCTION = lazy.regex(r"`.*__(?:cdecl|\w+call) .*\(")
_AROUND = lazy.regex(r"\((?:__\w+ )?[*&]")
_CRYSTAL = lazy.regex(
    r"""\*(?:(?P<owner>[A-Z/][^#]*?)(?P<origin>@[A-Z][^#]*?)?(?P<sign>\#|::))?
    (?P<own>[a-z_]\w*[?!=]?|<<(?=[<:])|<=>?|<|[^\w\s:<]+)(?P<parameters><.*>)?(?P<result>:[^:].*)?""",
    re.VERBOSE,
)


class Part(IntEnum):
    """What a fold hides, from the best way to tell two names apart to the worst."""

    SCOPE = auto()
    TRAIT = auto()
    ARGUMENTS = auto()
    PARAMETERS = auto()
    QUALIFIERS = auto()
    REST = auto()


class Fold(NamedTuple):
    part: Part
    text: str
    """What is left out. Of arguments and parameters, what is between the brackets."""
    separator: str = "::"
    """What the language puts after a scope."""

    @property
    def shown(self) -> str:
        return "…" if self.part is Part.ARGUMENTS else ""


Folded = tuple[str | Fold, ...]

_BEFORE_TYPE = Fold(Part.TRAIT, "")
"""Where `<` goes when the trait after a type is opened."""


@lru_cache(maxsize=1 << 17)
def short_name(name: str) -> str:
    """The short form of a canonical name, such as `@_Z1fv`. Two names may have the same one."""
    return fitted(text_of(folded(name)))


def fitted(label: str) -> str:
    """A label that is too long loses its middle, as the entity's own name is at the end."""
    half = MAX_LENGTH // 2
    return label if len(label) <= MAX_LENGTH else f"{label[: half - 1]}…{label[-half:]}"


def with_content(form: Folded, index: int, content: Folded) -> Folded:
    """The form with one of its folds opened."""
    before, fold = list(form[:index]), form[index]
    if isinstance(fold, Fold) and fold.part is Part.TRAIT:
        waiting = []
        for at, each in enumerate(before):
            if each == _BEFORE_TYPE:
                waiting.append(at)
            elif isinstance(each, Fold) and each.part is Part.TRAIT:
                waiting.pop()
        before[waiting[-1]] = "<"
    return (*before, *content, *form[index + 1 :])


def text_of(form: Folded) -> str:
    return "".join([each if isinstance(each, str) else each.shown for each in form])


def folded(name: str) -> Folded:
    checkpoint()
    if name[:1] not in ("@", "$"):
        return (name,)
    bare = names.bare(name).removeprefix("\x01")
    stem = _SUFFIX.sub("", bare) if bare.startswith(("_Z", "__Z", "_R", "__R")) else bare
    if readable := demangled(name if stem == bare else names.spell("@", stem)):
        if bare[0] == "?":
            readable = _MSVC_NOISE.sub("", readable)
        separator = "." if bare.startswith(("_D", "$", "_$")) else "::"
        suffix = bare[len(stem) :]
        entity = _entity(_NOISE.sub("", readable), separator)
        if text_of(entity):
            return (*entity, _UNIQUE_SUFFIX.sub("", suffix))
    is_spelled_out = name[1:2] == '"' and len(bare) <= MAX_SPELLING and bare.isprintable()
    return (_spelled_out(bare) if is_spelled_out else None) or (name,)


def _spelled_out(bare: str) -> Folded | None:
    """Crystal and Zig write a function's path and types as they are, in quotes."""
    if match := _CRYSTAL.fullmatch(bare):
        owner, origin, sign, own, parameters, result = match.groups("")
        rest = Fold(Part.REST, result), Fold(Part.REST, origin)
        return (
            *folded_type(owner, "::"),
            sign + own,
            Fold(Part.PARAMETERS, parameters[1:-1]),
            *rest,
        )
    path = split(pieces_of(bare), ".")
    is_generic = any(is_group(piece, "(") for step in path for piece in step)
    if (
        is_generic
        and path[1:]
        and bare[0].isalpha()
        and all(step and " " not in step for step in path)
    ):
        return _path(path, ".", 2, 0)
    return None


def _entity(text: str, separator: str) -> Folded:
    """A declaration: `PHRASE RESULT PATH(PARAMETERS) QUALIFIERS`, of which only PATH is sure."""
    phrase = match[0] if (match := _PHRASE.match(text)) else ""
    pieces = pieces_of(text[len(phrase) :])
    if phrase.startswith(("typeinfo", "vtable", "VTT", "construction")):
        return (phrase, *folded_type("".join(pieces), separator))
    end = _end_of_path(pieces, separator)
    if pieces[end - 1 : end] == [" "] and (around := _AROUND.match("".join(pieces[end:]))):
        # It returns a pointer to a function or array, whose type is written around it.
        return (phrase, *_entity(pieces[end][around.end() : -1], separator))
    start = _start_of_path(pieces[:end], separator)
    path = _path(split(pieces[start:end], separator), separator, 2, 0)
    after = pieces[end:]
    parameters = after.pop(0)[1:-1] if after and is_group(after[0], "(") else ""
    result = "".join(pieces[:start]).strip()
    return (
        phrase,
        *path,
        Fold(Part.PARAMETERS, "" if parameters == "void" else parameters, separator),
        Fold(Part.QUALIFIERS, "".join(after)),
        Fold(Part.REST, result and f" -> {result}", separator),
    )


def path_of(readable: str) -> list[str]:
    """How each step of a demangled name begins, from the outermost scope to its own name."""
    phrase = match[0] if (match := _PHRASE.match(readable)) else ""
    pieces = pieces_of(readable[len(phrase) :])
    separator = "::" if "::" in pieces else "."
    pieces = pieces[: _end_of_path(pieces, separator)]
    steps = split(pieces[_start_of_path(pieces, separator) :], separator)
    return [step[0] for step in steps if step]


def _end_of_path(pieces: Pieces, separator: str) -> int:
    """A function in the path, as the scope of a lambda, has parameters of its own."""
    end = len(pieces)
    for index, piece in enumerate(pieces):
        if piece in ("->", ":") and pieces[index - 1] == " ":  # The type of a Swift entity.
            return min(end, index - 1)
        if piece == separator:
            end = len(pieces)
        elif is_group(piece, "(") and index and pieces[index - 1] not in ("!", "decltype"):
            is_result = pieces[index - 2 : index] == ["decltype", " "]
            end = end if is_result else min(end, index)
    return end


def _start_of_path(pieces: Pieces, separator: str) -> int:
    start, in_scope = 0, False
    for index, piece in enumerate(pieces):
        if piece == "operator":  # A conversion, whose type may have spaces.
            break
        if piece == " " and not (in_scope and pieces[index + 1 : index + 2] in (["const"], ["&"])):
            start = index + 1
        in_scope = is_group(piece, "(") or (in_scope and piece != separator)
    return start


def _path(steps: list[list[str]], separator: str, count: int, depth: int) -> Folded:
    """Shows the last `count` steps that have a name, so a closure comes with its function."""
    steps = _joined_steps(steps, separator)
    first = len(steps)
    while first and count:
        first -= 1
        count -= not _NAMELESS.match("".join(steps[first][:1]))
    form: list[str | Fold] = [
        Fold(Part.SCOPE, separator.join(map("".join, steps[:first])), separator)
    ]
    for step in steps[first:]:
        form += (*_step(step, separator, depth, step is steps[-1]), separator)
    return tuple(form[:-1])


def _joined_steps(steps: list[list[str]], separator: str) -> list[list[str]]:
    """Rust's `f::<T>` is one step, and so are D's `f!(T).f` and C++'s `operator a::b`."""
    joined: list[list[str]] = []
    for step in steps:
        last, first = joined[-1] if joined else [], "".join(step[:1])
        if last and is_group(first, "<") and not first.startswith(("<impl ", "<lambda")):
            last += step
        elif last[:1] == ["operator"] and not any(is_group(piece, "(") for piece in last):
            last += [separator, *step]
        elif last[1:2] != ["!"] or step != last[:1]:
            joined.append(list(step))
    return joined


def _step(step: Pieces, separator: str, depth: int, is_last: bool = False) -> Folded:
    first = "".join(step[:1])
    if is_group(first, "<") and not first.startswith("<lambda") and depth < _MAX_NESTING:
        return (*_implementer(first[1:-1], depth + 1), *_step(step[1:], separator, depth + 1))
    if first == "operator":
        return (first, *folded_type("".join(step[1:]), separator, depth + 1))
    if _MSVC_FUNCTION.match(first):
        return _entity(first[1:-1], separator)
    is_function = separator == "::" and (not is_last or first.startswith("'lambda"))
    form: list[str | Fold] = [first + " " * (first.endswith("<") and len(step) > 1)]
    for piece in step[1:]:
        if is_function and is_group(piece, "("):
            return (*form, Fold(Part.PARAMETERS, piece[1:-1]))
        form += _collapsed(piece, separator) if is_group(piece, "<(") else [piece]
    return tuple(form)


def _collapsed(group: str, separator: str) -> Folded:
    inside = group[1:-1]
    return (group[0], Fold(Part.ARGUMENTS, inside, separator), group[-1]) if inside else (group,)


def _implementer(text: str, depth: int) -> Folded:
    """The type in Rust's `<Type as Trait>` or `<impl Trait for Type>`."""
    pieces = pieces_of(text.removeprefix("impl "))
    own, trait = "".join(pieces), ""
    if "as" in pieces:
        own, trait = ("".join(side).strip() for side in split(pieces, "as")[:2])
    elif "for" in pieces[1:] and text.startswith("impl "):
        trait, own = ("".join(side).strip() for side in split(pieces, "for")[:2])
    type_ = folded_type(own, "::", depth)
    if trait and _TYPE_PARAMETER.fullmatch(own):  # `T::fmt` would say nothing.
        return ("<", *type_, " as ", *folded_type(trait, "::", depth), ">")
    return (_BEFORE_TYPE, *type_, Fold(Part.TRAIT, trait)) if trait else type_


@lru_cache(maxsize=1 << 14)
def folded_type(text: str, separator: str, depth: int = 0) -> Folded:
    """A type or an argument, with only the last name of each path in it."""
    if depth > _MAX_NESTING:
        return (Fold(Part.ARGUMENTS, text, separator),)
    form: list[str | Fold] = []
    path: list[str] = []
    pieces = pieces_of(text)
    for index, piece in enumerate([*pieces, ""]):
        is_const_scope = piece == " " and pieces[index + 1 : index + 3] == ["const", separator]
        if piece and (is_const_scope or _continues(path, piece, separator)):
            path.append(piece)
            continue
        if path:
            form += _path(split(path, separator), separator, 1, depth + 1)
            path = []
        if is_group(piece, "([") and piece not in ("(*)", "(&)"):
            form += (piece[0], *folded_list(piece[1:-1], separator, depth + 1), piece[-1])
        else:
            form.append(piece)
    return tuple(form)


def _continues(path: Pieces, piece: str, separator: str) -> bool:
    """Whether a piece of a type starts a path or goes on with it."""
    if is_group(piece):
        return piece[0] in "<{" or (piece[0] == "(" and bool(path))
    if piece == "*":  # A pointer to a member.
        return path[-1:] == [separator]
    return bool(_NAME.match(piece) or (path and piece in (separator, "!")))


def folded_list(text: str, separator: str, depth: int = 0) -> Folded:
    forms = [folded_type(item, separator, depth) for item in items_in(text)]
    return tuple(each for form in forms for each in (", ", *form))[1:]
