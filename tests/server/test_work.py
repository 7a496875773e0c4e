"""Work that is paused, interleaved or abandoned at any checkpoint answers as if it ran alone."""

import asyncio
import gc
import itertools
import random
import threading
import weakref
from functools import partial
from pathlib import Path

import pytest
from lsprotocol import types

from ll_lsp import pausing
from ll_lsp.checking.registry import checks_for
from ll_lsp.lazy import cached_property
from ll_lsp.model import Document, derived
from ll_lsp.model.bodies import function_named
from ll_lsp.model.memos import per_function
from ll_lsp.model.program import LinkedFile, Program, per_program, program_of
from ll_lsp.pausing import Resumable, checkpoint, one_by_one
from ll_lsp.server import memory, work
from ll_lsp.server.index import Index, IndexedFile
from ll_lsp.server.main import create_server
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.positions import Mapper
from ll_lsp.server.work import ContentModified, in_slices
from ll_lsp.store import collector, read_ahead
from ll_lsp.store.skimming import skim
from ll_lsp.syntax import Chunk, Position, Range
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.ide import sweep
from tests.model.test_incremental import answers
from tests.passes.support import log

SMALL = "@a = global i8 0\n@b = global i8 0\ndefine void @f() {\n  ret void\n}\n"


@pytest.fixture(autouse=True)
def checkpoints_per_slice(monkeypatch):
    """Time is counted in checkpoints, and at first each one pauses."""

    def set_to(count):
        monkeypatch.setattr(work, "SLICE_SECONDS", count - 1)
        monkeypatch.setattr(work, "_FIRST_SLICE_SECONDS", count - 1)

    monkeypatch.setattr(pausing, "monotonic", itertools.count().__next__)
    monkeypatch.setattr(work, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(collector, "set_pace", lambda thresholds: None)
    monkeypatch.setattr(memory, "_relaxing", None)
    set_to(1)
    return set_to


def opened(text):
    return OpenFile(types.TextDocumentItem("untitled:1", "llvm", 1, text), Mapper("utf-16"))


def insert(file, line, text):
    at = types.Position(line, 0)
    file.edit(types.TextDocumentContentChangePartial(types.Range(at, at), text))


def started(compute):
    async def handler():
        return compute()

    return asyncio.create_task(in_slices(handler))


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


def everything(document, every=97):
    places = [Position(line, 12) for line in range(30, document.buffer.line_count, every)]
    return sweep._answers(document, places), answers(document)


@pytest.mark.parametrize(("release", "flags"), [(22, ["-O1", "-g"]), (14, ["-O0"])])
async def test_interleaved_and_abandoned_work_leaves_the_answers_of_a_fresh_open(
    release, flags, checkpoints_per_slice, monkeypatch
):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 6000)  # It is skimmed, and much is evicted.
    checkpoints_per_slice(23)
    file, generator = opened(clang("tokens.c", *flags, release=release)), random.Random(release)
    lines = file.document.buffer.text.split("\n")
    in_bodies = [number for number, line in enumerate(lines) if line.startswith("  ")]
    for wait in (1, 3, 10, 30):
        doomed = [started(lambda ask=ask: ask(file.document)) for ask in (answers, everything)]
        await turns(wait)
        insert(file, generator.choice(in_bodies), generator.choice(["\n", "  %x = add i8 %y, 1\n"]))
        ends = await asyncio.gather(*doomed, return_exceptions=True)
        assert isinstance(ends[1], ContentModified)
    first = started(lambda: answers(file.document))
    both = [started(lambda: everything(file.document)) for _ in range(2)]
    fresh = everything(Document(file.document.buffer.text))
    assert await asyncio.gather(first, *both) == [fresh[1], fresh, fresh]


async def test_interleaved_work_on_a_pass_log(checkpoints_per_slice):
    checkpoints_per_slice(20)
    text = log("convention-dropped")
    file = opened(text)
    tasks = [started(lambda: everything(file.document, every=7)) for _ in range(2)]
    assert await asyncio.gather(*tasks) == [everything(Document(text), every=7)] * 2


async def test_each_computation_records_its_own_reads():
    computed = []

    @derived
    def exists(module, name):
        computed.append(name)
        checkpoint()
        found = module.lookup(name) is not None
        checkpoint()
        return found

    file = opened(SMALL)

    def ask(name):
        return exists(file.document.modules[0], name)

    assert not any(await asyncio.gather(*(started(partial(ask, name)) for name in ("@x", "@y"))))
    insert(file, 1, "@x = global i8 0\n")
    assert (ask("@x"), ask("@y"), sorted(computed)) == (True, False, ["@x", "@x", "@y"])


async def test_a_function_that_two_build_at_once_is_one_object():
    file = opened(SMALL)
    [module] = file.document.modules
    tasks = [started(partial(function_named, module, "@f")) for _ in range(2)]
    first, second = await asyncio.gather(*tasks)
    assert first is second is function_named(module, "@f")


async def test_nobody_sees_a_half_made_memo_during_a_pause_or_after_a_cancellation():
    notes = per_function(lambda function: [])
    function = function_named(opened(SMALL).document.modules[0], "@f")
    noted = []

    def fill():
        notes(function).append("half")
        noted.append(True)
        while True:
            checkpoint()

    task = started(fill)
    while not noted:
        await turns(1)
    assert notes(function) == []
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and notes(function) == []


async def test_an_edit_ends_only_the_work_that_has_read_that_file():
    edited, other = opened(SMALL), opened(SMALL)
    doomed, spared = (started(lambda f=f: answers(f.document)) for f in (edited, other))
    await turns(2)
    assert not spared.done()
    insert(edited, 0, "\n")
    assert await spared == answers(Document(SMALL))
    with pytest.raises(ContentModified):
        await doomed


async def test_work_starts_again_if_a_check_finds_that_skimming_misjudged(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 10)
    file = opened("define void @f() {\n  ret void\n} @hidden = global i8 0\n")
    assert not file.document.modules[0].lookup("@hidden")

    def ask():
        found = file.document.modules[0].lookup("@hidden")
        checkpoint()
        return found

    task = started(ask)
    await turns(1)
    answers(file.document)
    assert await task


async def test_two_can_be_paused_in_one_cached_property():
    class Slow:
        @cached_property
        def value(self):
            checkpoint()
            return 1

    assert await asyncio.gather(*(started(lambda: Slow().value) for _ in range(2))) == [1, 1]


def test_reading_that_was_left_half_done_is_finished_by_the_next_to_ask():
    document = Document(SMALL)
    asking = Resumable(lambda: document.modules)
    assert not asking.run_for(0)
    assert asking.run_for(0, KeyboardInterrupt())
    document.edit(Range(Position(0, 0), Position(0, 0)), "@c = global i8 0\n")
    assert sorted(document.modules[0].names("@")) == ["@a", "@b", "@c", "@f"]


def test_a_computation_that_nobody_can_resume_is_freed_in_its_turn():
    ended = []

    def hold(document):
        try:
            checkpoint()
        finally:
            ended.append(True)

    document = Document(SMALL)
    left, held = [Resumable(partial(hold, document))], weakref.ref(document)
    assert not left[0].run_for(0)
    del document
    collecting = threading.Thread(target=left.clear)  # The collector runs in any thread.
    collecting.start()
    collecting.join()
    assert not ended
    assert Resumable(list).run_for(0) and ended
    gc.collect()
    assert held() is None


def test_skimmed_metadata_is_never_left_half_read():
    for count in itertools.count(1):
        run = skim(Chunk("!0 = !{}\n!1 = !{} @hidden = global i8 0\n"), Dialect())
        reading = Resumable(run.read)
        if any(reading.run_for(0) for _ in range(count)):
            break
        reading.run_for(0, work.Edited())
        assert len(run.read()) == 3 and run.is_read and run.misled
    assert count > 2


async def test_two_can_fill_in_one_template_at_once():
    def codes(document):
        steps = checker.check_in_steps(document, checks_for(None))
        return sorted(found.code for step in steps for found in step)

    text = "; RUN: sed 's/TYPE/i8/' %s | opt\n"
    file = opened(text)
    assert codes(file.document) == []
    insert(file, 1, "".join(f"define TYPE @{name}() {{\n  ret TYPE %x\n}}\n" for name in "fg"))
    fresh = codes(Document(file.document.buffer.text))
    assert len(fresh) == 2
    assert (
        await asyncio.gather(*(started(lambda: codes(file.document)) for _ in "ab")) == [fresh] * 2
    )


async def test_a_linked_question_reuses_no_memo_of_a_module_that_other_work_linked():
    documents = [Document(SMALL), Document(SMALL)]
    [main], [other] = (document.modules for document in documents)
    program = Program([LinkedFile.of_document("", document) for document in documents])
    is_linked = per_function(lambda function: program_of(function.module) is program)
    function = function_named(other, "@f")
    assert not is_linked(function)

    def wait_and_ask():
        with program.linked():
            while other not in program:
                checkpoint()
            return is_linked(function)

    task = started(wait_and_ask)
    await turns(3)
    assert list(program.modules(main)) == [main, other]
    assert await task


def test_a_program_forgets_what_skimming_misjudged():
    document = Document("define void @f() {\n  ret void\n} @hidden = global i8 0\n", skims=True)
    program = Program([LinkedFile.of_document("", document)])
    has_it = per_program(lambda module: module.lookup("@hidden") is not None)
    with program.linked():
        assert not has_it(document.modules[0])
    answers(document)
    with program.linked():
        assert has_it(document.modules[0])


async def test_one_request_after_another_starts_no_further_thread():
    await started(checkpoint)
    threads = set(threading.enumerate())
    assert {await started(threading.current_thread) for _ in range(10)} <= threads


async def test_work_that_was_cancelled_in_a_pause_holds_nothing():
    file = opened(SMALL)
    task = started(partial(lambda file: checker.check(file.document), file))
    await turns(3)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    held, file, task = weakref.ref(file), None, None
    await turns(1)
    gc.collect()
    assert held() is None


async def test_the_next_keystroke_does_not_end_a_completion(monkeypatch):
    server = create_server()
    monkeypatch.setattr(server, "capability", lambda path: None)
    file = opened("@first = global i8 0\n@p = global ptr @f\n")
    server.files[file.uri] = file
    params = types.CompletionParams(types.TextDocumentIdentifier(file.uri), types.Position(1, 18))
    handler = server.protocol.fm.features[types.TEXT_DOCUMENT_COMPLETION]
    answer = partial(server.protocol._encoded_result, handler, params)
    task = asyncio.create_task(in_slices(answer))
    await turns(1)
    insert(file, 0, "\n")
    assert '"@first"' in (await task).text


async def test_work_starts_again_if_a_file_leaves_the_index_during_a_pause():
    index, paths = Index(), [Path("a.ll"), Path("b.ll")]
    index.files.update({path: IndexedFile((0, 0), {}) for path in paths})
    task = started(lambda: [p for p in one_by_one(list(index.files)) if index.files[p].stamp])
    await turns(1)
    index.drop(paths[1])
    assert await task == paths[:1]


async def test_the_text_of_many_chunks_is_joined_between_pauses():
    text = "".join(f"define void @f{n}() {{ ; é\n  ret void\n}}\n" for n in range(1_000))
    buffer = Document(text).buffer
    task = started(lambda: buffer.text)
    await turns(2)
    assert not task.done()
    assert await task == text
