"""A plugin of faulty passes, a program for them to break, and pipelines that hide them."""

import fcntl
import hashlib
import random
import re
import subprocess
from functools import cache
from pathlib import Path

from tests.compilers import clang
from tests.llvm_tools import tool

SOURCE = Path(__file__).with_name("plugin.cpp")
BUILT = Path(__file__).parents[2] / ".tools" / "plugins"

SMALL = """\
define fastcc i32 @pick(i32 %a) noinline {
  %less = icmp ult i32 %a, 5
  %picked = select i1 %less, i32 3, i32 4
  ret i32 %picked
}

define i32 @main() {
  %slot = alloca i32
  store i32 1, i32* %slot
  %a = load volatile i32, i32* @zero
  %b = load i32, i32* %slot
  %sum = add i32 %a, %b
  %picked = call fastcc i32 @pick(i32 %sum)
  ret i32 %picked
}

@zero = global i32 0
"""


@cache
def plugin(release):
    """Built once for each text of its source and each version of LLVM."""
    settings = _output(tool("llvm-config", release), "--version", "--cxxflags")
    digest = hashlib.sha256(SOURCE.read_bytes() + settings.encode()).hexdigest()[:12]
    path = BUILT / f"faulty {release} {digest}.so"
    BUILT.mkdir(parents=True, exist_ok=True)
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            flags = [*settings.split()[1:], "-std=c++17", "-w", "-shared", "-fPIC"]
            _output(tool("clang++", release), *flags, SOURCE, "-o", path.with_suffix(".new"))
            path.with_suffix(".new").rename(path)
    return path


def program(release, *flags):
    text = clang("digests.c", "-O2", "-Xclang", "-disable-llvm-passes", *flags, release=release)
    return text.replace("preserve_mostcc", "fastcc")


def hidden_in_o2(name, release, seed):
    """`default<O2>` written out, with a function pass before a seeded one of its own."""
    pipeline = _o2(release)
    places, adaptors = [], []
    for token in re.finditer(r"([^(),]+)(\()?|\)", pipeline):
        if token[1] and adaptors[-1:] == ["function"]:
            places.append(token.start())
        if token[2]:
            adaptors.append(token[1].partition("<")[0])
        elif not token[1]:
            adaptors.pop()
    place = random.Random(f"{name} {release} {seed}").choice(places)
    return f"{pipeline[:place]}{name},{pipeline[place:]}"


def class_of(name):
    return name.title().replace("-", "") + "Pass"


@cache
def _o2(release):
    flags = "-passes=default<O2>", "-print-pipeline-passes", "-disable-output", "/dev/null"
    return _output(tool("opt", release), *flags).strip()


def _output(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
