"""A graph as DOT or Mermaid. Nodes are numbered, so users' text is only ever in a quoted label."""

from collections.abc import Callable, Iterable, Iterator

from ll_lsp import lazy
from ll_lsp.checking import Severity
from ll_lsp.ide.graphs.graph import Direction, Fault, Graph, Node, shown

_ERROR, _WARNING, _BACK = "#d1242f", "#bf8700", "#0969da"
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_MAX_TOOLTIP = 2000
"""Some releases of Graphviz read no string of over 16 KB."""
_MERMAID_START = """\
---
config:
  flowchart: {wrappingWidth: 900}
  themeCSS: ".nodeLabel p { text-align: left }"
---
"""
_MERMAID_SYNTAX = lazy.regex(r"[^A-Za-z0-9 ,.=\x80-\U0010ffff]")
"""A label may hold HTML, Markdown, icons and formulas."""


def dot(graph: Graph) -> str:
    lines = [
        f'label="{_caption(graph).translate(_DOT_ESCAPES)}"',
        "labelloc=t",
        'node [shape=box, fontname="Courier"]',
    ]
    if graph.direction is Direction.RIGHT:
        lines.append("rankdir=LR")
    for number, node in enumerate(graph.nodes):
        label = "\n    + ".join(f'"{line.translate(_DOT_ESCAPES)}\\l"' for line in _lines(node))
        colour = _node_colour(node)
        style = f', color="{colour}", penwidth=2' if colour else ""
        style += ", style=dashed" * node.faint
        if node.rows and (detail := node.rows[0].detail):
            style += f', tooltip="{shown(detail, _MAX_TOOLTIP).translate(_DOT_ESCAPES)}"'
        lines.append(f"n{number} [label={label}{style}]")
    for edge in graph.edges:
        colour = _colour(edge.faults) or _BACK * edge.back
        style = f', color="{colour}"' if colour else ""
        style += ", style=dashed" * edge.back
        label = edge.label.translate(_DOT_ESCAPES)
        lines.append(f'n{edge.source} -> n{edge.target} [label="{label}"{style}]')
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def mermaid(graph: Graph) -> str:
    lines = [f"%% {_mermaid_text(_caption(graph))}"]
    for number, node in enumerate(graph.nodes):
        lines.append(f'n{number}["{"<br>".join(map(_mermaid_text, _lines(node)))}"]')
        if colour := _node_colour(node):
            lines.append(f"style n{number} stroke:{colour},stroke-width:2px")
        if node.faint:
            lines.append(f"style n{number} stroke-dasharray:4")
    for number, edge in enumerate(graph.edges):
        label = f'|"{_mermaid_text(edge.label)}"|' if edge.label else ""
        lines.append(f"n{edge.source} {'-.->' if edge.back else '-->'}{label} n{edge.target}")
        if colour := _colour(edge.faults):
            lines.append(f"linkStyle {number} stroke:{colour}")
    start = f"{_MERMAID_START}flowchart {'LR' if graph.direction is Direction.RIGHT else 'TD'}\n"
    return start + "".join(f"  {line}\n" for line in lines)


NOTATIONS: dict[str, Callable[[Graph], str]] = {"dot": dot, "mermaid": mermaid}


def _caption(graph: Graph) -> str:
    return f"{graph.title}. {graph.note}" if graph.note else graph.title


def _lines(node: Node) -> Iterator[str]:
    for index, row in enumerate(node.rows):
        yield f"  {row.text}" if index else row.text
        for fault in row.faults:
            yield shown(f"  ^ {fault.severity}: {fault.message}")


def _node_colour(node: Node) -> str:
    return _colour(fault for row in node.rows for fault in row.faults)


def _colour(faults: Iterable[Fault]) -> str:
    severities = {fault.severity for fault in faults}
    return _ERROR if Severity.ERROR in severities else _WARNING if severities else ""


def _mermaid_text(text: str) -> str:
    return _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", text)
