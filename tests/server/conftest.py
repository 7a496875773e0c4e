import pytest

from tests.server.session import Session


@pytest.fixture
async def start(tmp_path):
    """`await start(...)` gives a `Session` whose workspace is `tmp_path`; see `Session.start`."""
    sessions = []

    async def started(*arguments, **options):
        sessions.append(Session(tmp_path))
        await sessions[-1].start(*arguments, **options)
        return sessions[-1]

    yield started
    for session in sessions:
        await session.stop()


@pytest.fixture
async def session(start):
    """A server whose client shows Markdown and related information, and is pushed diagnostics."""
    return await start()
