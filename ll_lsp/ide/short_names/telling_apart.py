"""Different labels for names that have the same short form."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count

from ll_lsp import lazy
from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.markup import clipped
from ll_lsp.ide.short_names.folding import (
    MAX_LENGTH,
    Fold,
    Folded,
    Part,
    fitted,
    folded,
    folded_list,
    folded_type,
    short_name,
    text_of,
    with_content,
)
from ll_lsp.ide.short_names.pieces import items_in
from ll_lsp.pausing import checkpoint

_Forms = Mapping[str, Folded]
_Place = tuple[Part, int, int]
"""A fold's kind, offset and rank there, by which the folds of equal labels are paired up."""

_MAX_WHOLE_PARAMETERS = 30
_MAX_OPENINGS = 24
_MAX_WORD = 24
_WORD = lazy.regex(r"(?<!\.)\b[\w$#]++(?!::)")
_RUST_HASH = lazy.regex(r"17h([0-9a-f]{4})[0-9a-f]{12}E")
_VARIANTS = {
    "C1": "complete",
    "C2": "base",
    "C3": "allocating",
    "C5": "comdat",
    "D0": "deleting",
    "D1": "complete",
    "D2": "base",
    "D5": "comdat",
}


@lru_cache(maxsize=1 << 15)
def told_apart(rivals: frozenset[str]) -> Mapping[str, str]:
    """A label for each name. The order in which they are written makes no difference."""
    if len(rivals) < 2:
        return {name: short_name(name) for name in rivals}
    alike = defaultdict(list)
    for name, label in _labels({name: folded(name) for name in sorted(rivals)}, _MAX_OPENINGS):
        alike[fitted(label)].append(name)
    return {
        name: label + mark
        for label, same in alike.items()
        for name, mark in zip(same, _marks(same), strict=True)
    }


def _labels(forms: _Forms, openings: int) -> Iterator[tuple[str, str]]:
    """Opens one fold in forms that read the same, and goes on with those that still do."""
    checkpoint()
    opened = _with_a_fold_opened(forms) if len(forms) > 1 and openings else None
    if opened is None:
        yield from ((name, text_of(form)) for name, form in forms.items())
        return
    alike: defaultdict[str, dict[str, Folded]] = defaultdict(dict)
    for name, form in opened.items():
        alike[text_of(form)][name] = form
    for same in alike.values():
        yield from _labels(same, openings - 1)


def _with_a_fold_opened(forms: _Forms) -> _Forms | None:
    """Of the best kind of fold that hides a difference, one that shows it at once, if any does."""
    places = {name: _places(form) for name, form in forms.items()}
    deeper, deeper_part = None, None
    for place in sorted({place for found in places.values() for place in found}):
        if deeper and place[0] is not deeper_part:
            break
        folds = {name: found[place] for name, found in places.items() if place in found}
        hidden = {fold for _, fold in folds.values()}
        if len(hidden) == 1 and len(folds) == len(forms):
            continue
        contents = _contents(hidden)
        opened = dict(forms)
        for name, (index, fold) in folds.items():
            checkpoint()
            form = with_content(forms[name], index, contents[fold])
            opened[name] = form if len(text_of(form)) <= MAX_LENGTH else forms[name]
        if len(set(map(text_of, opened.values()))) > 1:
            return opened
        if not deeper and opened != forms:
            deeper, deeper_part = opened, place[0]
    return deeper


def _places(form: Folded) -> dict[_Place, tuple[int, Fold]]:
    places: dict[_Place, tuple[int, Fold]] = {}
    offset = 0
    for index, each in enumerate(form):
        if isinstance(each, Fold) and (each.text or each.part is Part.PARAMETERS):
            rank = next(n for n in count() if (each.part, offset, n) not in places)
            places[each.part, offset, rank] = index, each
        offset += len(each.shown if isinstance(each, Fold) else each)
    return places


def _contents(folds: set[Fold]) -> dict[Fold, Folded]:
    """What takes the place of each of the folds at one place."""
    part = next(iter(folds)).part
    if part not in (Part.ARGUMENTS, Part.PARAMETERS):
        return {fold: _content(fold) for fold in folds}
    lists = {fold: items_in(fold.text) for fold in folds}
    index = _telling_item(lists)
    contents = {fold: _around(items, index, fold.separator) for fold, items in lists.items()}
    if part is Part.ARGUMENTS:
        return contents
    whole = {fold: folded_list(fold.text, fold.separator) for fold in folds}
    return {
        fold: ("(", *(form if len(text_of(form)) <= _MAX_WHOLE_PARAMETERS else contents[fold]), ")")
        for fold, form in whole.items()
    }


def _content(fold: Fold) -> Folded:
    checkpoint()
    form = folded_type(fold.text, fold.separator)
    if fold.part is Part.SCOPE:
        return (*form, fold.separator)
    if fold.part is Part.TRAIT:
        return (" as ", *form, ">")
    return form


def _telling_item(lists: Mapping[Fold, tuple[str, ...]]) -> int:
    """The first item whose short form differs among the lists, or else that differs at all."""
    differing = []
    for index in range(max(map(len, lists.values()))):
        items = {("".join(each[index : index + 1]), fold.separator) for fold, each in lists.items()}
        if len(items) > 1:
            if len({text_of(folded_type(*item)) for item in items}) > 1:
                return index
            differing.append(index)
    return differing[0] if differing else 0


def _around(items: tuple[str, ...], index: int, separator: str) -> Folded:
    """One item of a list, between folds for the others."""
    checkpoint()
    before, after = (", ".join(side) for side in (items[:index], items[index + 1 :]))
    forms = [
        (Fold(Part.ARGUMENTS, before, separator),) if before else (),
        folded_type(items[index], separator) if index < len(items) else (),
        (Fold(Part.ARGUMENTS, after, separator),) if after else (),
    ]
    return tuple(each for form in forms if form for each in (", ", *form))[1:]


def _marks(same: list[str]) -> list[str]:
    """For names that read the same: a word, a constructor's variant, Rust's hash, or a number."""
    if len(same) == 1:
        return [""]
    at = _first_difference(same)
    variants = [_VARIANTS.get(name[at - 1 : at + 1], "") for name in same]
    hashes = [match[1] if match else "" for match in map(_RUST_HASH.search, same)]
    for words, pattern in ((_telling_words(same), " [{}]"), (hashes, " #{}"), (variants, " [{}]")):
        if all(words) and len(set(words)) == len(same):
            return [pattern.format(word) for word in words]
    return [f" #{number}" for number in range(1, len(same) + 1)]


def _telling_words(same: list[str]) -> list[str]:
    """The word at which the full names part, for a difference too deep to open folds down to."""
    words = [_WORD.findall(demangled(name) or "") for name in same]
    at = _first_difference(words)
    return [clipped("".join(each[at : at + 1]), _MAX_WORD) for each in words]


def _first_difference(rows: Sequence[Sequence[str]]) -> int:
    columns = enumerate(zip(*rows, strict=False))
    return next((index for index, column in columns if len(set(column)) > 1), 0)
