"""The runs of FileCheck in a test's commands, and what their flags say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ll_lsp import lazy
from ll_lsp.lit.script import RunLine
from ll_lsp.lit.shell import Command, Pipeline, is_hidden, is_own_path
from ll_lsp.lit.text import Text

DEFAULT_PREFIX = "CHECK"
ALLOW_UNUSED_PREFIXES = "allow-unused-prefixes"
IMPLICIT_CHECK_NOT = "implicit-check-not"
VARIABLE_SCOPE = "enable-var-scope"
COMMENT_PREFIXES = ("COM", "RUN")
PREFIX = lazy.regex(r"[-\w]+", re.ASCII)
PREFIX_FLAGS = ("check-prefix", "check-prefixes")

_TAKING_VALUES = (
    *PREFIX_FLAGS,
    *("comment-prefixes", IMPLICIT_CHECK_NOT, "input-file", "D"),
    *("dump-input", "dump-input-context", "dump-input-filter"),
)
_ITEM = lazy.regex(r"[^,]+")
_DEFINED = lazy.regex(r"(#)?(?:%[^,]*,)?\s*(\$?\w+)")
_FILECHECK = lazy.regex(r"%?\{?\w*filecheck\w*\}?", re.IGNORECASE)
_INTERPRETERS = lazy.regex(
    r"(?:ba|z)?sh|python[0-9.]*|perl|xargs|eval|for|do|if|then|.*\.(?:sh|py)"
)
_KNOWN_SUBSTITUTED_TOOLS = lazy.regex(r"%(?:lli|llc|opt|clang|ptxas|gold|ld64)(?![-\w]*check).*")
_CODE_GENERATOR = lazy.regex(r"%?llc(?:_\w+)?")
_MAX_PRODUCERS = 50
_FALSE = ("false", "False", "FALSE", "0")


@dataclass(frozen=True, eq=False)
class Run:
    prefixes: tuple[str, ...] = (DEFAULT_PREFIX,)
    comment_prefixes: tuple[str, ...] = COMMENT_PREFIXES
    named: tuple[Text, ...] = ()
    """Each prefix as its flag has it. There is none if the run has the default."""
    command: Command | None = None
    """None for the run that is assumed of `CHECK` lines which no command reads."""
    producers: tuple[Command, ...] = ()
    """The commands that made its input, through pipes or temporary files."""
    check_file: str = "%s"
    is_understood: bool = True
    """False if a substitution may hide some of its flags."""

    @property
    def is_of_llc(self) -> bool:
        """Whether it reads assembly or machine IR."""
        return any(_CODE_GENERATOR.fullmatch(command.tool) for command in self.producers)

    def has(self, flag: str) -> bool:
        """Whether a flag such as `enable-var-scope` is on."""
        is_on = False
        for word in self.command.arguments if self.command else ():
            name, _, value = word.text.partition("=")
            if name.lstrip("-") == flag:
                is_on = value not in _FALSE
        return is_on

    @property
    def variables(self) -> list[tuple[Text, bool]]:
        """The names that `-D` defines, and whether each is numeric."""
        if self.command is None:
            return []
        joined = (w.part(2) for w in self.command.arguments if w.text.startswith("-D"))
        return [
            (value.part(*found.span(2)), bool(found[1]))
            for value in (*joined, *self.command.values("D"))
            if (found := _DEFINED.match(value.text))
        ]


def runs_in(lines: Sequence[RunLine]) -> Iterator[Run]:
    makers: dict[str, Pipeline] = {}
    for line in lines:
        for pipeline in line.pipelines:
            for index, command in enumerate(pipeline):
                if _FILECHECK.fullmatch(command.tool) or any(command.values(*PREFIX_FLAGS)):
                    earlier = _makers_of_inputs(pipeline[: index + 1], makers)
                    yield _run(command, earlier + pipeline[:index])
            outputs = (pipeline[-1].stdout, *pipeline[-1].values("o"))
            if written := [word.text for word in outputs if word]:
                commands = _makers_of_inputs(pipeline, makers) + pipeline
                makers |= dict.fromkeys(written, commands[-_MAX_PRODUCERS:])


def may_hide_filecheck(pipeline: Pipeline) -> bool:
    """Whether it ends in a script or a configuration's substitution, which may run FileCheck."""
    last = pipeline[-1]
    if _FILECHECK.fullmatch(last.tool):
        return False
    if is_hidden(last.program.text):
        return not _KNOWN_SUBSTITUTED_TOOLS.fullmatch(last.tool)
    is_given_filecheck = any("FileCheck" in word.text for word in last.arguments)
    return is_given_filecheck or bool(_INTERPRETERS.fullmatch(last.tool))


def _run(command: Command, producers: tuple[Command, ...]) -> Run:
    listed = [item for value in command.values(*PREFIX_FLAGS) for item in value.matches(_ITEM)]
    named = tuple(item for item in listed if PREFIX.fullmatch(item.text))
    comments = [c for value in command.values("comment-prefixes") for c in value.text.split(",")]
    files = list(_positional(command))
    is_understood = (
        command.tool.lower() == "filecheck"
        and len(named) == len(listed)
        and len(files) == 1
        and not is_hidden(files[0])
        and not any(is_hidden(word.text.partition("=")[0]) for word in _flags(command))
        and all(map(PREFIX.fullmatch, comments))
    )
    return Run(
        prefixes=tuple(dict.fromkeys(item.text for item in named)) or (DEFAULT_PREFIX,),
        comment_prefixes=tuple(filter(None, comments)) or COMMENT_PREFIXES,
        named=named,
        command=command,
        producers=producers,
        check_file="%s" if not files or any(map(is_own_path, files)) else files[0],
        is_understood=is_understood,
    )


def _flags(command: Command) -> Iterator[Text]:
    return (word for word in command.arguments if word.text.startswith("-"))


def _positional(command: Command) -> Iterator[str]:
    is_value = False
    for word in command.arguments:
        if not is_value and not word.text.startswith("-"):
            yield word.text
        is_value = not is_value and word.text.lstrip("-") in _TAKING_VALUES


def _makers_of_inputs(commands: Pipeline, makers: dict[str, Pipeline]) -> Pipeline:
    """`makers` has, for each file that earlier commands wrote, all that had a part in it."""
    if not makers:
        return ()
    words = (word for command in commands for word in (*command.arguments, command.stdin) if word)
    outputs = {word.text for command in commands for word in command.values("o")}
    files = dict.fromkeys(word.text.rpartition("=")[2] for word in words)
    return tuple(maker for file in files if file not in outputs for maker in makers.get(file, ()))
