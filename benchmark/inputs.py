"""Makes the benchmark's inputs, or finds those of an earlier run."""

import re
import subprocess
import tarfile
from pathlib import Path

PROGRAMS = Path(__file__).parents[1] / "tests" / "programs"
SMALL_FILES = 5_000
_CORPUS = Path(__file__).parents[2] / "shared" / "corpus" / "large.tar.xz"


def rust(folder: Path, name: str = "rust", flag: str = "-g") -> Path:
    flags = ["--edition=2021", flag, "--cfg=large", "--emit=llvm-ir", "-Ccodegen-units=1"]
    return _compiled(folder / f"{name}.ll", "rustc", *flags, str(PROGRAMS / "words.rs"))


def plain_regex(folder: Path, release: int) -> Path:
    """At `-O0` and without `-g`. clang 14 writes typed pointers."""
    path = folder / f"clang{release}-O0.ll"
    return _compiled(path, f"clang-{release}", "-S", "-emit-llvm", str(PROGRAMS / "search.cpp"))


def of_the_corpus(folder: Path, name: str) -> Path | None:
    """One of the large files that lie beside the repository, if they do."""
    if not (folder / name).exists() and _CORPUS.exists():
        with tarfile.open(_CORPUS) as archive:
            if member := archive.extractfile(name):
                (folder / name).write_bytes(member.read())
    return folder / name if (folder / name).exists() else None


def regex(folder: Path) -> Path:
    flags = ["-S", "-emit-llvm", "-O2", "-g"]
    return _compiled(folder / "regex.ll", "clang-22", *flags, str(PROGRAMS / "search.cpp"))


def unoptimised_regex(folder: Path) -> Path:
    """As clang hands it to the `-O2` pipeline."""
    flags = ["-S", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes"]
    return _compiled(folder / "unoptimised.ll", "clang-22", *flags, str(PROGRAMS / "search.cpp"))


def tokens(folder: Path) -> Path:
    flags = ["-S", "-emit-llvm", "-O1", "-g", "-w"]
    return _compiled(folder / "tokens.ll", "clang-22", *flags, str(PROGRAMS / "tokens.c"))


def digests(folder: Path, *flags: str) -> Path:
    """A program with a `main`, as clang hands it to the `-O2` pipeline."""
    path = folder / f"digests{''.join(flags)}.ll"
    flags += "-S", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes"
    return _compiled(path, "clang-22", *flags, str(PROGRAMS / "digests.c"))


def faulty_plugin(folder: Path) -> Path:
    flags = subprocess.check_output(["llvm-config-22", "--cxxflags"], text=True).split()
    source = str(PROGRAMS.parent / "blame" / "plugin.cpp")
    return _compiled(folder / "faulty.so", "clang++-22", *flags, "-shared", "-fPIC", source)


def small_files(folder: Path) -> Path:
    """No two are alike: each is a random function from `llvm-stress`."""
    (folder / "small").mkdir(exist_ok=True)
    for seed in range(SMALL_FILES):
        _compiled(folder / "small" / f"{seed}.ll", "llvm-stress-22", f"-seed={seed}", "-size=20")
    return folder / "small"


def _compiled(path: Path, *command: str) -> Path:
    if not path.exists():
        subprocess.run([*command, "-o", path], check=True)
    return path


def with_extremes(path: Path) -> Path:
    """The same module with a function of 1,000 callers and one of 100,000 lines in front."""
    callers = "".join(
        f"define void @caller{n}() {{\n  call void @popular(i32 {n})\n  ret void\n}}\n"
        for n in range(1_000)
    )
    extra = f"\ndefine void @popular(i32 %x) {{\n  ret void\n}}\n{callers}{_huge(path.parent)}"
    extended = path.with_name("extremes.ll")
    text = path.read_text("utf-8").replace("\ndefine ", extra + "define ", 1)
    extended.write_text(text, "utf-8")
    return extended


def _huge(folder: Path) -> str:
    """What clang makes of generated C: 28 lines for each `if`, with loads, stores and a call."""
    steps = "".join(
        f"if (cells[{n % 997}] > x) y += emit(cells[{n % 991}] * {n}); else cells[{n}] = y ^ x;\n"
        for n in range(100_000 // 28 + 1)
    )
    source = folder / "huge.c"
    source.write_text(f"int emit(int); void huge(int *cells, int x, int y) {{ {steps} }}", "utf-8")
    text = _compiled(folder / "huge.ll", "clang-22", "-S", "-emit-llvm", str(source)).read_text()
    return re.sub(r" #\d+", "", text[text.index("define ") : text.index("attributes ")])
