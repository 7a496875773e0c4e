import hashlib
import os

import pytest

from ll_lsp.workspace import sources
from ll_lsp.workspace.settings import PROJECT_KEYS, parse

TEXT = b"fn f() {}\r\n\xff\r\n"
LIBRARY = f"/rustc/{'0' * 40}/library/core/src/lib.rs"


@pytest.mark.parametrize(
    ("named", "installed", "algorithm"),
    [
        (LIBRARY, "usr/rustc-1.63.0/library/core/src/lib.rs", "md5"),
        (
            LIBRARY.replace("/core/", "\\core\\"),
            "env/lib/rustlib/src/rust/library/core/src/lib.rs",
            "sha256",
        ),
        ("/rust/deps/hashbrown-0.16.1/a.rs", "cargo/registry/src/x/hashbrown-0.16.1/a.rs", "sha1"),
    ],
)
def test_where_rusts_sources_are_installed(tmp_path, monkeypatch, named, installed, algorithm):
    monkeypatch.setattr(sources, "SYSTEM_SOURCES", tmp_path / "usr")
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    monkeypatch.setenv("PATH", str(tmp_path / "env/bin"))
    copy = tmp_path / installed
    copy.parent.mkdir(parents=True)
    copy.write_bytes(TEXT)
    assert sources.installed_rust_file(named, hashlib.new(algorithm, TEXT).hexdigest()) == copy
    assert sources.installed_rust_file(named, hashlib.new(algorithm).hexdigest()) is None


def test_the_longest_prefix_comes_first_and_ends_with_a_folder():
    settings, _ = parse({"source-map": {"/a": "/x", "/a/b/": "/y", "/a/b/c": "/z"}}, PROJECT_KEYS)
    mapped = sources.mapped_paths("/a/b/cd.c", settings.source_map)
    assert list(mapped) == ["/y/cd.c", "/x/b/cd.c"]
    assert "expected a table" in parse({"source-map": {"/a": 1}}, PROJECT_KEYS)[1][0]


def test_only_a_plain_file_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name in "pipe", ".", "missing", "a\0b":
        assert sources.read_source(tmp_path / name, "") is None
