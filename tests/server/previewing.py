"""Runs the preview commands as an editor does."""

from lsprotocol import types

from tests.server.session import PUSH

OPTIONS = {"resultNotifications": True}
MODULE = """
    define i32 @other(i32 %x) {
      %o = mul i32 %x, 4
      ret i32 %o
    }

    define i32 @f(i32 %x) {
      %r = mul i32 %x, 8
      ret i32 %r
    }

    define internal i32 @caller(i32 %x) {
      %c = call i32 @other(i32 %x)
      ret i32 %c
    }
"""


async def previewing(start, capabilities=PUSH, **settings):
    return await start(capabilities, options=OPTIONS | settings)


async def execute(session, name, argument):
    params = types.ExecuteCommandParams(f"ll-lsp.{name}", [argument])
    return await session.request(types.WORKSPACE_EXECUTE_COMMAND, params)


class Shown:
    """One result, from the moment of its command on."""

    def __init__(self, session):
        self._session, self._seen, self.id = session, len(session.results), None

    async def next(self):
        """The next text after the one that says that it is running."""
        while True:
            await self._session.until(lambda: len(self._session.results) > self._seen)
            result = self._session.results[self._seen]
            self._seen += 1
            if result.reveal and not self.id:
                self.id, self.name, self.language = result.id, result.name, result.language
            elif result.id == self.id:
                return result.text

    async def close(self):
        await execute(self._session, "closeResult", self.id or self._session.results[-1].id)


async def command(file, name, at=None, **options):
    """`at` is the text under the cursor."""
    shown, arguments = Shown(file.session), {"uri": file.uri, **options}
    if at:
        position = file.position(at)
        arguments["position"] = {"line": position.line, "character": position.character}
    return shown if await execute(file.session, name, arguments) else None


async def shown(file, name, at=None, **options):
    return await (await command(file, name, at, **options)).next()


async def marks(file, code):
    """Each pushed diagnostic with that code, as the text that it marks and its message."""

    def found():
        return [d for d in (file.pushed() or [[]])[-1] if d.code == code]

    return [(file.text_at(d.range), d.message) for d in await file.session.until(found)]
