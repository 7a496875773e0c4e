"""Describes a statement that does not parse, in IR's terms."""

from ll_lsp.llvm import keywords, opcodes
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.syntax import ast, slots
from ll_lsp.syntax.lexer import INVALID
from ll_lsp.syntax.parser import Failure, Parser
from ll_lsp.syntax.statement import Form

_CATEGORIES = (
    ("CAST BR", "an instruction"),
    ("PREDICATE", "a predicate such as `eq` or `olt`"),
    ("ORDERING", "an ordering such as `seq_cst`"),
    ("TYPE", "a type"),
    ("CSTRING", "a value"),
    ("METADATA_NAME", "metadata such as `!0`"),
    ("NODE_KIND", "a metadata node"),
    ("GLOBAL_NAME", "a global's name such as `@f`"),
    ("LOCAL PLACEHOLDER", "a block's name such as `%exit`"),
    ("INTEGER", "an integer"),
    ("STRING", "a string"),
    ("COMDAT_NAME", "a comdat's name such as `$c`"),
    ("GROUP", "an attribute group such as `#0`"),
    ("LOCAL", "a name such as `%x`"),
    ("WORD", "a keyword"),
)
_OPTIONAL_AFTER_TYPE = {"*", "(", "addrspace"}
_DEFINED = ("LOCAL_DEF", "GLOBAL_DEF", "METADATA_DEF", "COMDAT_DEF", "SUMMARY_DEF")
_NAMES = ("LOCAL", "GLOBAL_NAME", "METADATA_NAME", "COMDAT_NAME")
_CHARACTERS = {
    '"': "a string that is never closed",
}


def broken_form(parser: Parser, tokens: list[ast.Word], failure: Failure, own: list[str]) -> Form:
    """The form of a statement that `failure` stopped; `own` are its slots."""
    stuck = min(failure.stuck, len(tokens))
    culprit: ast.Node
    expected: tuple[str, ...] = ()
    incomplete = False
    if failure.malformed:
        culprit, message = failure.malformed.culprit, failure.malformed.message
    else:
        stuck = _blame(tokens, stuck)
        terminals = parser.expected(tokens[:stuck])
        expected = tuple(sorted(parser.literals[t] for t in terminals if t in parser.literals))
        wanted = _describe(terminals, expected) if stuck else _statement_start()
        incomplete = stuck == len(tokens)
        culprit = token = tokens[stuck - incomplete]
        message = f"expected {wanted}{' after' if incomplete else ', found'} {_show(token, own)}"
        if token.type == INVALID:
            message = f"ll-lsp does not read {token.text}"
        elif [t.text for t in tokens[stuck : stuck + 2]] == ["c", '"']:
            culprit, message = tokens[stuck + 1], "this string is never closed"
    nodes: list[ast.Node] = []
    name = _defined_name(tokens)
    if name:
        nodes.append(name)
    opening = next((t.text for t in tokens if t.slot < 0 and t.text != "="), "")
    opens_body = opening == "define" or (
        tokens[-1].text == "{" and any(token.type == "GLOBAL_NAME" for token in tokens)
    )
    opens_body &= tokens[0].type not in _DEFINED
    broken = ast.Broken(message, culprit, opening, name, opens_body, expected, incomplete)
    broken.start, broken.end = tokens[0].start, tokens[-1].end
    return Form(broken, [*nodes, broken], tokens)


def _blame(tokens: list[ast.Word], stuck: int) -> int:
    """The parser takes any word for an attribute; if that led it astray, the word is at fault."""
    word = stuck - 1 - (stuck > 1 and tokens[stuck - 1].type == "LIST")
    if word < 1 or tokens[word].type != "WORD" or tokens[word].text in ATTRIBUTES:
        return stuck
    is_operand = tokens[word - 1].type == "LABEL" or tokens[word - 1].text in ("|", "atomicrmw")
    is_keyword = tokens[word].text in keywords.COMDAT_KINDS or tokens[0].type == "METADATA_DEF"
    return stuck if is_operand or is_keyword or tokens[word - 1].text == "asm" else word


def _statement_start() -> str:
    return "an instruction, a label or a top-level entity"


def _describe(terminals: set[str], literals: tuple[str, ...]) -> str:
    if "$END" in terminals:
        return "the end of the statement"
    if "STAR" in terminals:
        literals = tuple(text for text in literals if text not in _OPTIONAL_AFTER_TYPE)
    closers = [f"`{text}`" for text in literals if text in ",)]}>"]
    for needed, phrase in _CATEGORIES:
        if terminals.issuperset(needed.split()):
            if phrase in ("a string", "a keyword", "an attribute group such as `#0`") and (
                {"WORD", "GROUP"} <= terminals
            ):
                closers += [f"`{text}`" for text in literals if text in ("{", "to")]
                phrase = "an attribute"
            return _either([*closers, phrase])
    return _either([f"`{text}`" for text in literals])


def _either(choices: list[str]) -> str:
    return " or ".join([", ".join(choices[:-1]), choices[-1]] if choices[1:] else choices)


def _show(token: ast.Word, own: list[str]) -> str:
    if token.type == INVALID:
        return token.text
    text = token.text
    if token.slot >= 0:
        written = own[token.slot].removeprefix(": ")
        text = text.replace(next(mark for mark in text if mark in slots.MARKS), written)
    if text in _CHARACTERS:
        return _CHARACTERS[text]
    if len(text) == 1 and not (text.isascii() and text.isprintable()):
        return f"the character U+{ord(text):04X}"
    text = text.partition("\n")[0] + (":" if token.type == "LABEL" else "")
    return f"`{text if len(text) <= 40 else text[:37] + '...'}`"


def _defined_name(tokens: list[ast.Word]) -> ast.Name | None:
    first = tokens[0]
    token: ast.Word | None
    if first.text == "attributes" or first.type == "GROUP":
        token = next((token for token in tokens[:2] if token.type == "GROUP"), None)
    elif first.type in _DEFINED:
        token = first
    elif first.text in opcodes.OPCODES | keywords.TAIL_MARKERS or first.text == "=":
        token = None
    else:
        globals_ = (token for token in tokens if token.type in ("GLOBAL_NAME", "GLOBAL_DEF"))
        is_header = first.text in ("define", "declare") or tokens[-1].text == "{"
        token = first if first.type in _NAMES and not is_header else next(globals_, None)
    if token is None:
        return None
    name = ast.Name(token.slot)
    name.start, name.end = token.start, token.end
    return name
