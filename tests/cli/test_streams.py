"""The standard streams, whatever they are connected to."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.cli.command import ll_lsp, write
from tests.server.samples import UNDEFINED


def in_shell(rest, folder):
    write(folder, {"a.ll": UNDEFINED})
    command = f"{shlex.quote(sys.executable)} -m ll_lsp {rest}"
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)


def test_redirected_output_is_utf_8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As on Windows.
    run = ll_lsp("check", "-", "é😀.ll", stdin='@g = global ptr @"é😀"')
    assert '@"é😀"' in run.out
    assert "cannot read é😀.ll" in run.err


@pytest.mark.parametrize(
    ("rest", "stream"),
    [
        ("check - <&-", "input"),
        ("format - <&-", "input"),
        ("passes - <&-", "input"),
        ("<&-", "input"),
        ("check a.ll >&-", "output"),
        ("explain >&-", "output"),
        (">&- </dev/null", "output"),
    ],
)
def test_a_closed_stream_is_named(tmp_path, rest, stream):
    done = in_shell(rest, tmp_path)
    assert done.returncode == 2
    assert f"standard {stream} is closed" in done.stderr
    assert "Traceback" not in done.stderr


def test_without_standard_error_the_output_is_the_same(tmp_path):
    done = in_shell("check --format=json a.ll absent.ll 2>&-", tmp_path)
    assert (done.returncode, len(json.loads(done.stdout))) == (2, 1)
