"""Changes to a signature, in a workspace whose files are linked."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.compilers import clang
from tests.fixture import source
from tests.linked_program import output_of
from tests.llvm_tools import llvm_as
from tests.server.session import BARE, PULL, PUSH, File
from tests.server.test_workspace import indexed, write

CLIENTS = pytest.mark.parametrize("client", [BARE, PULL], ids=["eager", "resolving"])
LIBRARY = source("""
    define i32 @step(i32 %x, i32 %y) {
      ret i32 %x
    }
""")
MAIN = source("""
    declare i32 @step(i32, i32)
    define i32 @middle() {
      %r = call i32 @step(i32 0, i32 2)
      ret i32 %r
    }
""")
TO_FASTCC = "Change @step and its calls to `fastcc`"


class Workspace:
    """Files on disk, of which the client has some open."""

    def __init__(self, session, texts):
        self.session, self.texts, self.opened = session, texts, {}

    def open(self, name):
        self.opened[name] = file = self.session.open("", name)
        file.change([types.TextEdit(file.range(""), self.texts[name])])
        return file

    async def offer(self, name, needle, title):
        file = self.opened.get(name) or self.open(name)
        start = file.position(needle)
        offers = await file.actions(types.Range(start, start))
        return min((o for o in offers if o.title.startswith(title)), key=lambda o: len(o.title))

    async def choose(self, name, needle, title):
        """Does what an editor would, and returns the action's whole title."""
        action = await self.offer(name, needle, title)
        if action.data:
            action = await self.session.request(types.CODE_ACTION_RESOLVE, action)
        if action.edit:
            self._apply(action.edit)
        if command := action.command:
            params = types.ExecuteCommandParams(command.command, command.arguments)
            await self.session.request(types.WORKSPACE_EXECUTE_COMMAND, params)
        return action.title

    def _apply(self, edit):
        for uri, edits in (edit.changes or {}).items():
            self._change(uri, edits)
        for change in edit.document_changes or ():
            file = self.opened.get(self._name(change.text_document.uri))
            assert change.text_document.version == (file.version if file else None)
            self._change(change.text_document.uri, change.edits)

    def _name(self, uri):
        return uri.removeprefix(self.session.folder.as_uri() + "/")

    def _change(self, uri, edits):
        name = self._name(uri)
        if file := self.opened.get(name):
            file.change(edits)
            self.texts[name] = file.text
        else:
            self.texts[name] = File(self.session, uri, self.texts[name]).after(edits)
            write(self.session.folder, name, self.texts[name])

    @property
    def messages(self):
        return [shown.message for shown in self.session.client.messages]

    async def shown_for(self, name, count):
        """Waits until that many diagnostics were last pushed for a closed file."""

        def last():
            published = self.session.published
            own = [p.diagnostics for p in published if self._name(p.uri) == name and not p.version]
            return own and len(own[-1]) == count and [own[-1]]

        return (await self.session.until(last))[0]


@pytest.fixture
def workspace(start, tmp_path):
    async def made(client=PULL, linked='[["*.ll"]]', **texts):
        texts = {f"{name}.ll": text for name, text in texts.items()}
        for name, text in (texts | {"ll-lsp.toml": f"linked = {linked}"}).items():
            write(tmp_path, name, text)
        write(tmp_path, "z/last.ll", "@last = global i8 0")
        session = await start(client)
        await indexed(session, "last")
        return Workspace(session, texts)

    return made


@CLIENTS
@pytest.mark.parametrize("origin", ["library.ll", "main.ll"])
async def test_a_convention_changes_in_open_and_closed_files(workspace, client, origin):
    private = LIBRARY.replace("define", "define internal")
    windows = "; 😀\r\n" + MAIN.replace("middle", "other").replace("\n", "\r\n")
    files = await workspace(
        client, library=LIBRARY, main=MAIN, windows=windows, own=private, new=""
    )
    files.texts["new.ll"] = "declare i32 @step(i32, i32)\n"
    files.open("new.ll")
    before = dict(files.texts)
    title = await files.choose(origin, "@step", TO_FASTCC)
    assert title == f"{TO_FASTCC} (also in 3 linked files)"
    changed = {name: text.replace("i32 @step", "fastcc i32 @step") for name, text in before.items()}
    assert files.texts == changed | {"own.ll": private}
    assert files.messages == []


async def test_a_private_function_changes_alone(workspace):
    files = await workspace(library=LIBRARY.replace("define", "define private"), main=MAIN)
    assert await files.choose("library.ll", "@step", TO_FASTCC) == TO_FASTCC
    assert files.texts["main.ll"] == MAIN


async def test_a_library_takes_each_of_its_programs_along(workspace):
    groups = '[["a.ll", "library.ll"], ["b.ll", "library.ll"]]'
    files = await workspace(PULL, groups, library=LIBRARY, a=MAIN, b=MAIN, c=MAIN)
    title = await files.choose("a.ll", "@step", TO_FASTCC)
    assert title == f"{TO_FASTCC} (also in 2 linked files; not in the unlinked file c.ll)"
    assert [text.count("fastcc") for text in files.texts.values()] == [1, 2, 2, 0]


async def test_without_a_group_the_title_names_what_is_left(workspace):
    files = await workspace(PULL, "[]", library=LIBRARY, main=MAIN)
    title = await files.choose("library.ll", "%y", "Remove parameter")
    assert title.endswith("at every call (not in the unlinked file main.ll)")
    assert files.texts["main.ll"] == MAIN


@CLIENTS
@pytest.mark.parametrize(
    ("main", "title", "reason"),
    [
        (MAIN + "@p = global ptr @step", TO_FASTCC, "the address of `@step` is taken"),
        (MAIN.replace("call", "musttail call"), TO_FASTCC, "a `musttail` call ties"),
        (MAIN.replace(", i32 2", ""), "Add parameter `i32`", "a call disagrees"),
        (MAIN.replace("(i32, i32)", "(i32)"), "Add parameter `i32`", "`@step` has another type"),
        (MAIN.replace("(i32, i32)", "(...)"), TO_FASTCC, "`@step` is variadic"),
        (MAIN.replace("i32 2)", "i32 2 2)"), TO_FASTCC, "a statement that uses `@step` does not"),
        ("@step = external global i8", TO_FASTCC, "`@step` is not a function"),
    ],
    ids=["address", "musttail", "call", "type", "variadic", "broken", "variable"],
)
async def test_a_refusal_elsewhere_is_told_and_changes_nothing(
    workspace, client, main, title, reason
):
    files = await workspace(client, library=LIBRARY, main=main)
    if client is BARE:
        await files.choose("library.ll", "@step", title)
    else:
        with pytest.raises(JsonRpcException, match=reason) as refusal:
            await files.choose("library.ll", "@step", title)
        assert refusal.value.code == types.LSPErrorCodes.RequestFailed
    (message,) = files.messages
    assert f"in main.ll, {reason}" in message
    assert files.texts == {"library.ll": LIBRARY, "main.ll": main}


@CLIENTS
async def test_threading_goes_through_other_files_and_says_where_it_stops(workspace, client):
    top = source("""
        @hook = global ptr @callback
        declare i32 @middle()
        define void @callback() {
          call i32 @middle()
          ret void
        }
    """)
    library = "%S = type { %T }\n%T = type { i8 }\n" + LIBRARY.replace(
        "  ret", "  store %S %s, ptr null\n  ret"
    )
    files = await workspace(
        client,
        '[["library.ll", "main.ll", "top.ll"]]',
        library=library,
        main="%S = type { i64 }\n" + MAIN,
        top=top,
        apart="declare i32 @middle()\n",
    )
    await files.choose("library.ll", "%s,", "Add parameter `%S %s` to @step and thread")
    assert (
        "@middle(%S.1 %s) {\n  %r = call i32 @step(i32 0, i32 2, %S.1 %s)" in files.texts["main.ll"]
    )
    assert "call i32 @middle(%S poison)" in files.texts["top.ll"]
    assert all(llvm_as(text) == (True, "") for text in files.texts.values())
    (message,) = files.messages
    assert "`@middle` gains the parameter too, but not in the unlinked file apart.ll" in message
    assert "stops at `@callback`: in top.ll, the address of `@callback` is taken" in message


async def test_a_file_without_pointers_gets_the_kind_that_its_group_has(workspace):
    files = await workspace(library=LIBRARY, main=MAIN + "@p = global i8* null\n")
    await files.choose("library.ll", "@step", "Add parameter `ptr`")
    assert all("i8*" in text and llvm_as(text, 14).accepted for text in files.texts.values())


async def test_a_file_that_appears_after_the_offer_is_not_missed(workspace, tmp_path):
    files = await workspace(library=LIBRARY)
    offer = await files.offer("library.ll", "@step", TO_FASTCC)
    write(tmp_path, "main.ll", MAIN)
    resolved = await files.session.request(types.CODE_ACTION_RESOLVE, offer)
    assert len(resolved.edit.document_changes) == 2
    assert files.messages == [f"{TO_FASTCC} (also in the linked file main.ll)."]


@CLIENTS
async def test_an_index_that_is_not_complete_gives_no_partial_edit(start, tmp_path, client):
    """The server starts to index at `initialized`, which this client holds back."""
    for name, text in ("library.ll", LIBRARY), ("main.ll", MAIN):
        write(tmp_path, name, text)
    session = await start(client, options={"linked": [["*.ll"]]}, initialized=False)
    file = session.open(LIBRARY, "library.ll")
    offers = await file.actions(file.range("@step"), ["refactor"])
    (offer,) = [each for each in offers if each.title == f"{TO_FASTCC} (also in linked files)"]
    assert offer.edit is None
    if client is BARE:
        assert "still being indexed" in offer.command.arguments[0]
    else:
        session.client.initialized(types.InitializedParams())
        resolved = await session.request(types.CODE_ACTION_RESOLVE, offer)
        assert len(resolved.edit.document_changes) == 2


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-g"]], ids=" ".join)
async def test_clangs_program_prints_the_same_after_each_change(workspace, flags, release):
    texts = {n: clang(f"linked/{n}.cpp", *flags, release=release) for n in ("library", "main")}
    files = await workspace(**texts)
    expected = output_of(*texts.values(), release=release)
    for name, needle, title in [
        ("library.ll", "@_Z5scaleii(", "Change @_Z5scaleii and its calls to `fastcc`"),
        ("library.ll", "@_Z5twiceIiET_S0_i(i32 noundef %0, i32 noundef %1)", "Change @_Z5twiceIiET_S0_i and its calls to `coldcc`"),
        ("library.ll", "@_Z5scaleii(", "Add parameter `i32` to @_Z5scaleii and thread"),
        ("main.ll", "i32 noundef, i32)", "Remove parameter %1"),
    ]:  # fmt: skip
        before = dict(files.texts)
        await files.choose(name, needle, title)
        assert all(files.texts[each] != before[each] for each in before), title
        assert output_of(*files.texts.values(), release=release) == expected, title


@pytest.mark.parametrize(
    ("call", "title", "declared"),
    [
        ("call fastcc i32 @step(i32 1, i32 2)", "Change `@step` to use `fastcc`", "fastcc i32 @step(i32, i32)"),
        ("call i32 @step(i32 1, i32 2, i8 3)", "Add the parameter to `@step`", "i32 @step(i32, i32, i8)"),
        ("call i32 @step(i32 inreg 1, i32 2)", "Change `@step` to match this call", "i32 @step(i32 inreg, i32)"),
    ],
)  # fmt: skip
async def test_a_quick_fix_of_a_definition_is_followed(workspace, call, title, declared):
    library = f"{LIBRARY}define void @user() {{\n  {call}\n  ret void\n}}\n"
    files = await workspace(library=library, main=MAIN)
    chosen = await files.choose("library.ll", call, title)
    assert chosen == f"{title} (also in the linked file main.ll) (unsafe)"
    assert files.texts["main.ll"].startswith(f"declare {declared}\n")
    codes = await files.open("main.ll").codes()
    assert not [code for code in codes if "mismatch" in code or "argument" in code]


async def test_a_quick_fix_of_a_declaration_names_the_definition_that_it_leaves(workspace):
    files = await workspace(library=LIBRARY, main=MAIN.replace("call", "call fastcc"))
    title = await files.choose("main.ll", "call", "Change `@step` to use")
    assert title.endswith("`fastcc` (not in the linked file library.ll) (unsafe)")
    assert files.texts["library.ll"] == LIBRARY
    assert (await files.offer("main.ll", "@step", "Declare it")).title.endswith("its call (unsafe)")


@pytest.mark.parametrize("client", [PUSH, PULL], ids=["push", "pull"])
async def test_a_closed_file_is_reported_until_it_is_mended(workspace, client, tmp_path):
    ignoring = "; ll-lsp: ignore-file[declaration-mismatch]\n" + MAIN
    files = await workspace(client, library=LIBRARY, main=MAIN, ignoring=ignoring)
    library = files.open("library.ll")
    library.replace("define", "define fastcc")
    (found,) = await files.shown_for("main.ll", 1)
    assert (found.code, found.range.start.character) == ("declaration-mismatch", 12)
    library.replace("fastcc ", "")
    await files.shown_for("main.ll", 0)

    library.replace("define", "define fastcc")
    write(tmp_path, "library.ll", library.text)
    library.close()
    await files.shown_for("main.ll", 1)
    main = files.open("main.ll")
    await files.shown_for("main.ll", 0)
    assert await main.codes() == ["declaration-mismatch"]
    main.close()
    await files.shown_for("main.ll", 1)
    files.session.published.clear()
    files.open("main.ll").close()
    await files.shown_for("main.ll", 1)
    write(tmp_path, "main.ll", MAIN.replace("i32 @step", "fastcc i32 @step"))
    await files.shown_for("main.ll", 0)
    assert not [p for p in files.session.published if p.uri.endswith("ignoring.ll")]
