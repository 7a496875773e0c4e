"""What leads to a function and what it leads to; or all the calls of a module."""

from collections.abc import Collection, Iterable, Iterator

from ll_lsp.analysis.reachability import flood
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.folding import MAX_UNFOLDED, Fold, Folding
from ll_lsp.ide.graphs.graph import Direction, Edge, Graph, Node, Row, Source
from ll_lsp.ide.graphs.vertices import Vertex, functions_of, headers_of
from ll_lsp.ide.short_names import distinct_names
from ll_lsp.model import Module, function_of
from ll_lsp.model.program import other_file_with
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Range, Span, ast


def call_graph(
    cursor: Cursor, source: Source, abridged: bool, whole: bool, unfolded: Collection[str]
) -> Graph | None:
    module = cursor.module
    header = cursor.function.header if cursor.function else cursor.statement
    folding, centre, title = Folding(source, unfolded), None, "Calls in the module"
    if header and not whole and (cursor.function or isinstance(header.node, ast.FunctionHeader)):
        centre, title = Vertex.of(module, header), f"Calls around {graph.name_of(module, header)}"
    functions = [] if centre else functions_of(module)
    if not abridged:
        around = centre and flood([centre], Vertex.callees) | flood([centre], Vertex.callers)
        folding.shown = dict.fromkeys(around or functions)
    elif centre:
        folding.around(centre)
    else:
        folding.of_module(module, functions)
    if not folding.shown and not folding.folds:
        return None
    drawing = _Drawing(source, folding, centre)
    nodes, edges = drawing.nodes(), graph.with_back_edges(list(drawing.edges()))
    folded = {member for fold in folding.folds for member in fold.members}
    met = folded.union(folding.shown, folding.beyond)
    total = len(functions) or _count_with(module, met)
    if folding.beyond:
        left = [each for each in functions if each not in folding.shown and each not in folded]
        heading = f"{len(left):,} more" if left else "More functions"
        nodes.append(drawing.stand_in([heading], list(folding.beyond), left or folding.beyond))
    return Graph(title, nodes, edges, _note(folding, len(folded), total), Direction.RIGHT)


def _count_with(module: Module, met: set[Vertex]) -> int:
    """A module's functions, and those of linked files that it does not declare."""
    names = {key_of(header) for header in headers_of(module)}
    return len(names) + sum(each.name not in names for each in met)


def _note(folding: Folding, folded: int, total: int) -> str:
    if not folding.folds and not folding.beyond:
        return ""
    note = f"{len(folding.shown):,} of {total:,} functions."
    note += f" {folded:,} more are folded as library code." * bool(folded)
    note += " Others do not fit, and calls to them are not drawn." * bool(folding.beyond)
    return note + " There is too much of it to follow every call." * folding.is_cut_short


class _Drawing:
    """The shown functions in the order of their text, and then the folds."""

    def __init__(self, source: Source, folding: Folding, centre: Vertex | None) -> None:
        self._source, self._folding, self._centre = source, folding, centre
        self._shown = sorted(folding.shown, key=self._order)
        self._numbers = {function: number for number, function in enumerate(self._shown)}
        leads: list[Vertex] = []
        for fold in folding.folds:
            leads.append(next((e for e in fold.entries if e not in leads), fold.entries[0]))
        self._leads = leads
        self._names = distinct_names(each.name for each in [*self._shown, *leads])

    def nodes(self) -> list[Node]:
        nodes = [self._node(function) for function in self._shown]
        for number, (fold, lead) in enumerate(zip(self._folding.folds, self._leads, strict=True)):
            heading, count = self._heading(lead), f"+ {len(fold.members) - 1:,} more"
            if not fold.callers:
                heading, count = "Other library code", f"+ {len(fold.members):,} functions"
            elif lead in self._leads[:number]:
                heading += f" for {self._heading(fold.callers[0])}"
            nodes.append(self.stand_in([heading, count], fold.entries, fold.members))
        return nodes

    def stand_in(self, texts: list[str], entries: list[Vertex], members: Iterable[Vertex]) -> Node:
        """Its place is that of its first entry."""
        entries, members = entries[:MAX_UNFOLDED], sorted(members, key=self._order)
        first, source = entries[0], self._source
        where = source.range(first.header.span())
        listed = distinct_names(each.name for each in entries)
        detail = "\n".join(graph.shown(listed[each.name]) for each in entries)
        faulty = (each for each in members if source.has_faults(each.module, each.header))
        faults = tuple(fault for each in faulty for fault in source.faults_in(_span(each)))
        hidden = "\n".join(graph.searched_name(each.name) for each in members)
        rows = [Row(texts[0], where, faults, detail, hidden)]
        rows += [Row(text, where, detail=detail) for text in texts[1:]]
        unfolds = tuple(each.reference for each in entries)
        return Node(rows, where, file=other_file_with(first.header.chunk), unfolds=unfolds)

    def edges(self) -> Iterator[Edge]:
        folds = list(enumerate(self._folding.folds, len(self._shown)))
        fold_of = {caller: (number, fold) for number, fold in folds for caller in fold.callers}
        for number, function in enumerate(self._shown):
            sites: dict[int, list[Span]] = {}
            for callee, found in function.calls():
                if callee in self._numbers:
                    sites.setdefault(self._numbers[callee], []).extend(found)
                elif function in fold_of and callee in fold_of[function][1].members:
                    sites.setdefault(fold_of[function][0], []).extend(found)
            yield from (self._edge(number, target, found) for target, found in sites.items())
        for number, fold in folds:
            yield from (self._edge(number, *each) for each in self._calls_out_of(fold).items())

    def _calls_out_of(self, fold: Fold) -> dict[int, list[Span]]:
        """Nearly all library code calls `memcpy` and the like, which would only be clutter."""

        def matters(callee: Vertex) -> bool:
            return callee in self._numbers and (callee.has_body or callee == self._centre)

        sites: dict[int, list[Span]] = {}
        callers = [each for each in fold.members if any(map(matters, self._folding.callees(each)))]
        for member in sorted(callers, key=self._order):
            for callee, found in member.calls():
                if matters(callee):
                    sites.setdefault(self._numbers[callee], []).extend(found)
        return sites

    def _edge(self, source: int, target: int, sites: list[Span]) -> Edge:
        label = f"{len(sites):,} calls" if sites[1:] else ""
        faults = tuple(fault for site in sites for fault in self._source.faults_in(site))
        where, file = self._source.range(sites[0]), other_file_with(sites[0].chunk)
        return Edge(source, target, label, where, faults=faults, file=file)

    def _node(self, function: Vertex) -> Node:
        source, header, span = self._source, function.header, _span(function)
        name = header.node.name if isinstance(header.node, ast.FunctionHeader) else None
        where, detail = source.range(header.span(name)), graph.name_in_full(function.name)
        row = Row(self._heading(function), where, source.faults_in(span), detail)
        return Node([row], source.range(span), not function.has_body, other_file_with(header.chunk))

    def _heading(self, function: Vertex) -> str:
        return graph.heading(self._names[function.name], function.header)

    def _order(self, function: Vertex) -> tuple[str, Range]:
        file = other_file_with(function.header.chunk)
        return file.label if file else "", self._source.range(function.header.span())


def _span(function: Vertex) -> Span:
    body = function_of(function.module, function.header)
    return body.span if body else function.header.span()
