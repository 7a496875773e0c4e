"""Words that stand where an attribute could, but that no release reads as one.

Mirrors `LLParser::parseFnAttributeValuePairs` and `parseOptionalParamOrReturnAttrs`.
"""

from collections.abc import Iterator

from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, form_check
from ll_lsp.checking.attributes import removal
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.newer_words import may_be_newer, newer_message
from ll_lsp.llvm import NEWEST, keywords
from ll_lsp.llvm.attributes import ATTRIBUTES, AttrPosition
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.model import Module
from ll_lsp.model.attribute_sites import Site, sites
from ll_lsp.syntax import Form, ast
from ll_lsp.syntax.lookalikes import nearest

UNKNOWN_ATTRIBUTE = Rule(
    "unknown-attribute",
    Severity.ERROR,
    "Reports a word that stands among attributes but is not one.",
    why="LLVM stops reading there. An attribute of your own must be a string, as in "
    f'`"my-flag"`. A module with syntax of LLVM {NEWEST} may come from a later release, so '
    "there a word gets only a hint, unless it is a near miss of a known one.",
    bad="declare void @f() nounwnd",
    good="declare void @f() nounwind",
    fix="Changes it to the nearest keyword that fits there, or removes it. Unsafe: it guesses.",
)


@form_check(UNKNOWN_ATTRIBUTE, on=Form)
def unknown_attributes(module: Module, form: Form) -> Findings:
    for site in sites(form):
        for attribute in site.attributes:
            if isinstance(attribute, ast.Attribute) and attribute.name not in ATTRIBUTES:
                yield (finding := _finding(module, form, site, attribute))
                if finding.severity is Severity.ERROR:
                    break  # Further words are most likely part of the same slip.


def _finding(module: Module, form: Form, site: Site, attribute: ast.Attribute) -> Finding:
    name, vocabulary = attribute.name, _vocabulary(module, form, site)
    if may_be_newer(module, name, vocabulary):
        message = newer_message(name, "attribute")
        return UNKNOWN_ATTRIBUTE.at(attribute.word, message, severity=Severity.HINT)
    guesses = nearest(name, vocabulary)

    def fixes() -> Iterator[Fix]:
        as_name = [f"%{name}"] if _could_be_a_name(form, site, attribute) else []
        yield from changes_to(attribute.word, *guesses, *as_name)()
        yield from removal(form, attribute)()

    advice = f"; did you mean `{guesses[0]}`?" if guesses else ""
    message = f"`{name}` is not an attribute{advice}"
    return UNKNOWN_ATTRIBUTE.at(attribute.word, message, fixes=fixes)


def _vocabulary(module: Module, form: Form, site: Site) -> set[str]:
    """The keywords that the grammar would have taken in this place."""
    words = {
        name for name, info in ATTRIBUTES.items() if module.release in info.places[site.position]
    }
    is_header = isinstance(form.node, ast.FunctionHeader)
    if site.position is AttrPosition.RESULT:
        words |= set(CONVENTIONS)
        words |= keywords.MODIFIERS if is_header else keywords.FAST_MATH_FLAGS
    elif site.position is AttrPosition.FUNCTION and is_header:
        words |= keywords.UNNAMED_ADDRESS | {"comdat", "section", "gc"}
    return words


def _could_be_a_name(form: Form, site: Site, attribute: ast.Attribute) -> bool:
    return (
        isinstance(form.node, ast.FunctionHeader)
        and site.position is AttrPosition.PARAMETER
        and form.node.parameters[site.number].name is None
        and attribute is site.attributes[-1]
        and attribute.end == attribute.word.end
    )
