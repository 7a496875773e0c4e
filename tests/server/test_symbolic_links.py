"""The index does not follow a symbolic link out of the workspace."""

from tests.server.test_workspace import indexed, symbols, write


async def test_links_that_lead_out_are_not_indexed(start, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    write(outside, "other.ll", "@unrelated = global i32 0")
    write(tmp_path, "kept.txt", "@inside = global i32 0")
    (tmp_path / "in.ll").symlink_to("kept.txt")
    (tmp_path / "out.ll").symlink_to(outside / "other.ll")
    session = await start()
    await indexed(session, "inside")
    assert not await symbols(session, "unrelated")

    (tmp_path / "in.ll").unlink()
    (tmp_path / "in.ll").symlink_to(outside / "other.ll")
    await indexed(session, "inside", 0)
    assert not await symbols(session, "unrelated")
    logged = [logged.message for logged in session.client.log_messages]
    assert [message for message in logged if "Skipped" in message] == [
        "Skipped 1 symbolic link that leads out of the folder.",
        "Skipped 2 symbolic links that lead out of the folder.",
    ]
