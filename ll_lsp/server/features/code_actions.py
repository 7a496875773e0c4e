"""Quick fixes, `source.fixAll`, and the actions of `ll_lsp.ide.actions`."""

import importlib
import logging
import pkgutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from itertools import chain
from types import ModuleType

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ll_lsp.analysis.effects.inference import EDITOR_BUDGET, LIGHT_BULB_BUDGET
from ll_lsp.checking import Diagnostic, Severity, fixing
from ll_lsp.checking.ignore_comments import ignoring_fixes
from ll_lsp.edit import Refusal
from ll_lsp.edit.linked_files import LinkedChanges
from ll_lsp.edit.printing import printed
from ll_lsp.ide import actions as providers
from ll_lsp.ide.actions import Action, effects, instructions, refactorings, upgrade
from ll_lsp.ide.differences import edits_between
from ll_lsp.ide.refactoring.linked_fixes import with_linked_files
from ll_lsp.server import checking, link_group, programs, publishing
from ll_lsp.server.features import action_commands, extraction, lit_tests, pass_logs, reading
from ll_lsp.server.link_group import LinkGroup
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.syntax import Position, Range
from ll_lsp.syntax.names import as_unicode
from ll_lsp.workspace import checker

_QUICK_FIX, _FIX_ALL = "quickfix", "source.fixAll"
_OPTIONS = types.CodeActionOptions(
    code_action_kinds=[_QUICK_FIX, "refactor", "source", _FIX_ALL], resolve_provider=True
)
_SHOW_MESSAGE = "ll-lsp.showMessage"
"""For a client without `resolve`: says why the chosen action was refused, or where it stopped."""
_PATIENCE_TO_OFFER = 0.1
"""How many seconds to wait for the index, so that titles can name the other files."""
_MAX_DIAGNOSTICS = 20
"""How many of a selection's diagnostics get their fixes worked out."""

_MARKS = {True: " (safe)", False: " (unsafe)"}
_log = logging.getLogger(__name__)


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, _OPTIONS)
    async def code_action(
        params: types.CodeActionParams,
    ) -> Sequence[types.CodeAction | types.Command]:
        file = server.file(params.text_document.uri)
        if file.is_reading_view:
            back = reading.offers_in_view(server, file, params.range.start)
            return action_commands.for_client(server, [] if params.context.only else back)
        version, where, only = file.version, file.own_range(params.range), params.context.only
        needs_check = any(_wants(only, kind) for kind in (_QUICK_FIX, _FIX_ALL, upgrade.KIND))
        diagnostics = await checking.current_diagnostics(file) if needs_check else []
        await server.index.complete(_PATIENCE_TO_OFFER)
        if file.is_closed or file.version != version:
            raise ContentModified
        group = LinkGroup(server, file)
        near, touched = _nearby(file, diagnostics, where)
        offered = [*_quick_fixes(server, group, near, touched)] if _wants(only, _QUICK_FIX) else []
        is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
        # Editors ask by themselves after each keystroke, too often to go through linked files.
        is_linked = not is_automatic and bool(file.settings.linked)
        with _linked_if(is_linked, server, file):
            budget = LIGHT_BULB_BUDGET if is_automatic else EDITOR_BUDGET
            others = list(_provided(group, where, budget, with_upgrade=_wants(only, upgrade.KIND)))
        # Working out every fix in the file is too slow for each move of the cursor.
        if _wants(only, _FIX_ALL) and any(map(_has_safe_fix, diagnostics if only else near)):
            others.insert(0, _fix_all(file))
        if not only and is_automatic:
            # These rework the whole file, which a client without `resolve` would pay for now.
            others = [action for action in others if not action.kind.startswith("source")]
        with _linked_if(is_linked, server, file):
            for action in others:
                if _wants(only, action.kind) and (made := _offer(server, group, where, action)):
                    if is_linked and made.data:
                        made.data["linked"] = True
                    offered.append(made)
        if _wants(only, extraction.KIND):
            offered += extraction.offers(file, where.start)
        if _wants(only, reading.KIND) and (only or not is_automatic):
            offered += reading.offers(file, params.range.start, is_asked_for=bool(only))
        if not only:
            offered += lit_tests.offers(server, file, where.start)
            offered += pass_logs.offers(file, where.start.line)
        return action_commands.for_client(server, offered)

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(offer: types.CodeAction) -> types.CodeAction:
        if offer.edit or not isinstance(offer.data, dict):
            return offer
        if offer.kind == refactorings.REWRITE:
            await link_group.find_files(server, _offered_at(server, offer.data)[0])
        file, where = _offered_at(server, offer.data)
        group, title = LinkGroup(server, file), offer.data.get("title", offer.title)
        is_linked = bool(offer.data.get("linked"))
        with _linked_if(is_linked, server, file):
            is_upgrade = offer.kind == upgrade.KIND
            provided = list(_provided(group, where, EDITOR_BUDGET, with_upgrade=is_upgrade))
        for action in (_fix_all(file), *provided):
            if (action.title, action.kind) == (title, offer.kind):
                # VS Code only logs the error reply to this request.
                refusals = refusals_reported(tell=lambda why: server.warn(_refused(why)))
                with refusals, _linked_if(is_linked, server, file):
                    offer.edit, notices = _edit(server, group, action)
                if offer.title != _title(action) and action.remark:
                    notices.insert(0, f"{_title(action)}.")  # The index has learnt more since.
                if notices:
                    server.warn(as_unicode(" ".join(notices)))
                return offer
        raise ContentModified

    @server.command(_SHOW_MESSAGE)
    def show_message(ls: Server, *arguments: object) -> None:
        server.warn(" ".join(map(str, arguments)))


def _linked_if(is_linked: bool, server: Server, file: OpenFile) -> AbstractContextManager[None]:
    return programs.linked(server, file) if is_linked else nullcontext()


def _offered_at(server: Server, data: object) -> tuple[OpenFile, Range]:
    match data:
        case {"uri": str(uri), "version": version, "where": [[int(a), int(b)], [int(c), int(d)]]}:
            file = server.file(uri)
            if file.version != version:
                raise ContentModified
            if min(a, b, c, d) >= 0:
                return file, Range(Position(a, b), Position(c, d))
    raise JsonRpcInvalidParams("this action's `data` is not what the server gave it")


def _wants(only: Sequence[str] | None, kind: str) -> bool:
    return not only or any(not asked or f"{kind}.".startswith(asked + ".") for asked in only)


def _nearby(
    file: OpenFile, diagnostics: Collection[Diagnostic], where: Range
) -> tuple[list[Diagnostic], int]:
    """The diagnostics on a range's lines, and how many at the start of that list touch it."""
    buffer = file.document.buffer
    first, last = (buffer.locate(end)[0] for end in sorted(where))
    chunks = set(buffer.chunks[buffer.chunks.index(first) : buffer.chunks.index(last) + 1])
    touching, others = [], []
    for diagnostic in chain(diagnostics, *file.external.values()):
        if diagnostic.span.chunk not in chunks:
            continue
        start, end = buffer.range(diagnostic.span)
        if start <= where.end and where.start <= end:
            touching.append(diagnostic)
        elif start.line <= where.end.line and where.start.line <= end.line:
            others.append(diagnostic)
    return [*touching, *others][:_MAX_DIAGNOSTICS], len(touching)


def _quick_fixes(
    server: Server, group: LinkGroup, diagnostics: list[Diagnostic], touched: int
) -> Iterator[types.CodeAction]:
    """Each finding's fixes, best first; then the comments that would ignore the findings."""
    file = group.file
    fixes = [
        (diagnostic, fix, _MARKS[fix.safe], rank == 0 and (index < touched or not touched))
        for index, diagnostic in enumerate(diagnostics)
        for rank, fix in enumerate(diagnostic.fixes())
    ]
    comments = [
        (diagnostic, fix, "", False)
        for diagnostic in diagnostics
        for fix in ignoring_fixes(file.document, diagnostic)
    ]
    seen = set()
    for diagnostic, fix, mark, is_preferred in fixes + comments:
        try:
            edits = printed(file.document, fix.edits)
            key = (fix.title, mark, *((edit.span.locate(), edit.text) for edit in edits))
            if key in seen:
                continue
            changes, remark = with_linked_files(group, file.document, diagnostic, edits)
            edit = group.workspace_edit(changes)
        except Exception:
            _log.exception("could not work out %r", fix.title)
            continue
        seen.add(key)
        yield types.CodeAction(
            title=as_unicode(fix.title + remark + mark),
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[publishing.converted(server, file, diagnostic)],
            is_preferred=is_preferred,
            edit=edit,
        )


def _has_safe_fix(diagnostic: Diagnostic) -> bool:
    fails = diagnostic.severity in (Severity.ERROR, Severity.WARNING)
    return fails and any(fix.safe for fix in diagnostic.fixes()[:1])


def _fix_all(file: OpenFile) -> Action:
    def fixed_text() -> str:
        reported = partial(checker.reported, selection=file.settings.selection)
        return fixing.fix_all(file.document.buffer.text, file.settings.pinned, False, reported).text

    return Action("Apply all safe fixes", _FIX_ALL, fixed_text)


def _provided(
    group: LinkGroup, where: Range, budget: int, *, with_upgrade: bool
) -> Iterator[Action]:
    further: dict[object, list[object]] = {refactorings: [group], upgrade: [group.file.checks]}
    further |= {effects: [budget], instructions: [budget]}
    for provider in _providers():
        if provider is upgrade and not with_upgrade:
            continue  # It needs the whole check.
        try:
            yield from provider.actions(group.file.document, where, *further.get(provider, ()))
        except Exception:
            _log.exception("%s failed", provider.__name__)


@cache
def _providers() -> list[ModuleType]:
    found = pkgutil.iter_modules(providers.__path__, f"{providers.__name__}.")
    return [importlib.import_module(module.name) for module in found]


def _title(action: Action) -> str:
    return as_unicode(action.title + action.remark)


def _refused(reason: str) -> str:
    return f"Nothing was changed: {reason}."


def _offer(
    server: Server, group: LinkGroup, where: Range, action: Action
) -> types.CodeAction | None:
    file, offer = group.file, types.CodeAction(title=_title(action), kind=action.kind)
    if action.is_answer:
        offer.command = types.Command(offer.title, _SHOW_MESSAGE, arguments=[offer.title])
        return offer
    resolvable = server.capability("text_document.code_action.resolve_support.properties") or ()
    if "edit" in resolvable and server.capability("text_document.code_action.data_support"):
        offer.data = {
            "uri": file.uri,
            "version": file.version,
            "where": [list(p) for p in where],
            "title": action.title,
        }
        return offer
    try:
        offer.edit, notices = _edit(server, group, action)
    except Refusal as refusal:
        if not action.remark:
            return None
        notices = [_refused(str(refusal))]
    except Exception:
        _log.exception("could not work out %r", action.title)
        return None
    if notices:
        message = as_unicode(" ".join(notices))
        offer.command = types.Command(offer.title, _SHOW_MESSAGE, arguments=[message])
    return offer


def _edit(
    server: Server, group: LinkGroup, action: Action
) -> tuple[types.WorkspaceEdit, list[str]]:
    """An action's edit, and what the user should be told once it is made."""
    file, edits = group.file, action.edits()
    if isinstance(edits, LinkedChanges):
        return group.workspace_edit(edits), edits.notices
    if isinstance(edits, str):
        edits = edits_between(file.document.buffer, edits)
    return server.workspace_edit(file, edits), []
