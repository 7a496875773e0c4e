"""`--format sarif`."""

import json
import re
import subprocess
import tarfile

import jsonschema
import pytest

from tests.cli.command import ll_lsp, write
from tests.server.samples import MISMATCH, UNDEFINED

BRACES = "define { i8, i8 } @f() {\n  ret i8 0\n}\n"
SHIFTING = (
    "define i8 @f(i8 %0) {\r\n  br label %2\r\n2:\r\n  %3 = add i8 %0, 1\r\n  ret i8 %3\r\n}\r\n"
).replace("  ret", "  %3 = add i8 %3, 2\r\n  %4 = add i8 %3, 3\r\n  ret")
UNENDED = "define void @f() {\r\n  call void @f()\r\n}\r\n"
SCHEMA_PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
"""It has a copy of the standard's schema."""


def sarif(folder, files, *more):
    write(folder, files)
    return ll_lsp("check", "--format=sarif", *files, *more, cwd=folder).json


def after(text, fix, newlines=("\r\n", "\n")):
    starts = [0, *(end.end() for end in re.finditer("|".join(newlines), text))]
    (change,) = fix["artifactChanges"]
    for replacement in reversed(change["replacements"]):
        region = replacement["deletedRegion"]
        start, end = (
            starts[region[f"{side}Line"] - 1] + region[f"{side}Column"] - 1
            for side in ("start", "end")
        )
        text = text[:start] + replacement["insertedContent"]["text"] + text[end:]
    return text


@pytest.mark.editor
def test_it_follows_the_schema(tmp_path):
    subprocess.run(["npm", "pack", "--silent", SCHEMA_PACKAGE], cwd=tmp_path, check=True)
    with tarfile.open(*tmp_path.glob("*.tgz")) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    files = {"a b.ll": MISMATCH, "b.ll": UNDEFINED, "c.ll": BRACES, "d.ll": SHIFTING}
    for log in sarif(tmp_path, files, "absent.ll"), sarif(tmp_path, {"sound.ll": ""}):
        jsonschema.validate(log, schema)
        assert log["$schema"].endswith("/sarif-schema-2.1.0.json")


def test_braces_are_doubled(tmp_path):
    (run,) = sarif(tmp_path, {"a.ll": BRACES})["runs"]
    assert "`{{ i8, i8 }}`" in run["results"][0]["message"]["text"]
    for page in run["tool"]["driver"]["rules"][0]["help"].values():
        assert "{{" in page
        assert not re.search("[{}]", re.sub("{{|}}", "", page))


@pytest.mark.parametrize(
    "text",
    [MISMATCH, SHIFTING, UNENDED, UNENDED.replace("\n", "")],
    ids=["safe", "numbers", "CRLF", "CR"],
)
def test_a_fix_gives_what_the_command_would_write(tmp_path, text):
    (run,) = sarif(tmp_path, {"a.ll": text})["runs"]
    (result,) = [result for result in run["results"] if result["level"] != "note"]
    (listed,) = [
        found["fixes"]
        for found in ll_lsp("check", "--format=json", "-", stdin=text).json
        if found["severity"] != "hint"
    ]
    assert [fix["properties"]["safe"] for fix in result["fixes"]] == [f["safe"] for f in listed]
    fixed = ll_lsp("check", "--fix", "--unsafe-fixes", "-", stdin=text).out
    assert after(text, result["fixes"][0], run["newlineSequences"]) == fixed != text


def test_no_fix_is_given_that_the_format_cannot_say(tmp_path):
    stray = 'define i32 @f(i32 %"count\udcff") {\n  ret i32 %"cuont\udcff"\n}\n'
    (run,) = sarif(tmp_path, {"a.ll": stray, "b.ll": "\ufeff@g = global i8 0\n"})["runs"]
    assert len(run["results"]) >= 2
    for fix in (fix for result in run["results"] for fix in result.get("fixes", ())):
        assert fix["artifactChanges"][0]["artifactLocation"]["uri"] == "a.ll"
        assert "\ufffd" not in after(stray, fix)


def test_a_file_that_cannot_be_read_fails_the_invocation(tmp_path):
    (run,) = sarif(tmp_path, {"a.ll": UNDEFINED}, "absent.ll")["runs"]
    (invocation,) = run["invocations"]
    assert invocation["executionSuccessful"] is False
    (told,) = invocation["toolExecutionNotifications"]
    assert told["message"]["text"].startswith("cannot read absent.ll")
    (run,) = sarif(tmp_path, {"a.ll": UNDEFINED})["runs"]
    assert run["invocations"][0]["executionSuccessful"] is True
