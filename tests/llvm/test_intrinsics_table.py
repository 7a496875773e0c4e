import pytest

from ll_lsp.llvm import intrinsics
from ll_lsp.llvm.intrinsics import Match, Mismatch, lookup, signature_from_name
from ll_lsp.llvm.mangling import demangle, mangle
from ll_lsp.llvm.memory_effects import BOTH, NOTHING, MemoryEffects
from ll_lsp.llvm.types import FLOAT, I1, I32, I64, PTR, VOID, FunctionType, VectorType
from ll_lsp.llvm.upgrades import Upgrade, find_upgrade, is_old_name

V4I32 = VectorType(4, I32, False)


def function(result, *parameters):
    return FunctionType(result, parameters, False)


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("llvm.memcpy", "llvm.memcpy"),
        ("llvm.memcpy.p0.p0.i64", "llvm.memcpy"),
        ("llvm.memcpy.inline.p0.p0.i64", "llvm.memcpy.inline"),
        ("llvm.x86.sse2.pause", "llvm.x86.sse2.pause"),
        ("llvm.trap.i32", None),
        ("llvm.memcpy.element", None),
        ("llvm.", None),
        ("memcpy", None),
    ],
)
def test_lookup(name, found):
    intrinsic = lookup(name, 22)
    assert (intrinsic and intrinsic.name) == found


def test_lookup_follows_the_release():
    assert min(intrinsics.releases_with("llvm.smax.i32")) == 12


@pytest.mark.parametrize(
    ("name", "release", "signature"),
    [
        ("llvm.memcpy.p0.p0.i64", 22, "void (ptr, ptr, i64, i1)"),
        ("llvm.memcpy.p0i8.p0i8.i64", 22, "void (ptr, ptr, i64, i1)"),
        ("llvm.memcpy.p0i8.p0i8.i64", 14, "void (i8*, i8*, i64, i1)"),
        ("llvm.stacksave", 14, "i8* ()"),
        ("llvm.lifetime.start.p0", 21, "void (i64, ptr)"),
        ("llvm.lifetime.start.p0", 22, "void (ptr)"),
        ("llvm.sadd.with.overflow.v2i8", 22, "{ <2 x i8>, <2 x i1> } (<2 x i8>, <2 x i8>)"),
        ("llvm.aarch64.neon.smull.v4i32", 22, "<4 x i32> (<4 x i16>, <4 x i16>)"),
        ("llvm.localescape", 22, "void (...)"),
        ("llvm.ctpop.f32", 22, "None"),
        ("llvm.ctpop", 22, "None"),
    ],
)
def test_signature_from_name(name, release, signature):
    assert str(signature_from_name(name, release)) == signature


def test_match_gives_the_overloads_or_the_wrong_position():
    ctlz = lookup("llvm.ctlz", 22)
    assert ctlz.match(function(V4I32, V4I32, I1)) == Match((V4I32,))
    assert ctlz.match(function(I32, I64, I1)) == Mismatch("parameter", 0, I32, "i32")
    assert ctlz.match(function(FLOAT, FLOAT, I1)).part == "result"
    assert ctlz.match(function(I32, I32)).part == "count"
    assert intrinsics.mangled_name("llvm.ctlz.i8", function(I32, I32, I1), 22) == "llvm.ctlz.i32"


@pytest.mark.parametrize(
    "suffix",
    [
        "nxv4f32.p1",
        "sl_i32a2f64s",
        "s_struct.As.i8",
        "p0f_isVoidi32varargf",
        "triscv.vector.tuple_nxv8i8_2t",
    ],
)
def test_mangling_round_trips(suffix):
    assert ".".join(map(mangle, demangle(suffix))) == suffix


def test_facts():
    memcpy = lookup("llvm.memcpy", 22)
    assert memcpy.immediates == (3,)
    assert {"nocapture", "readonly"} <= memcpy.parameter_attributes[1]
    assert {"nounwind", "willreturn"} <= memcpy.properties
    assert memcpy.memory == MemoryEffects(BOTH, 0, 0, 0)
    assert lookup("llvm.sqrt", 22).memory == NOTHING


def test_names_for_completion():
    assert "llvm.memset" in intrinsics.names(22, "llvm.mem")
    assert intrinsics.names(22, "llvm.x86.sse2.pau") == ["llvm.x86.sse2.pause"]


def test_every_pattern_in_the_tables_is_understood():
    for release in (7, 14, 22):
        assert all(lookup(name, release).name == name for name in intrinsics.names(release))


def test_upgrades():
    reduce = ("llvm.experimental.vector.reduce.add.v4i32", function(I32, V4I32))
    assert find_upgrade(*reduce, 11) is None
    assert find_upgrade(*reduce, 12) == Upgrade(
        "llvm.vector.reduce.add", "llvm.vector.reduce.add.v4i32"
    )
    lifetime = ("llvm.lifetime.start.p0", function(VOID, I64, PTR))
    assert find_upgrade(*lifetime, 21) is None
    assert find_upgrade(*lifetime, 22) == Upgrade("llvm.lifetime.start")
    assert is_old_name("llvm.x86.sse2.pmaxs.w", 22)
    assert not is_old_name("llvm.x86.sse2.pause", 22)
