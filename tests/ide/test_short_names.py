import pytest

from ll_lsp.ide import file_index
from ll_lsp.ide.completion import completions
from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.inlay_hints import hints
from ll_lsp.ide.short_names import ShortNames, distinct_names, short_name
from ll_lsp.ide.symbols import outline
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Range
from tests.ide.support import cursor, plain_hover

HASH = "17h0123456789abcdefE"
PUSH = "@_ZNSt6vectorIiSaIiEE9push_backERKi"
LATE = f"@_ZN3lib5ShelfIN3lib130{'X' * 130}EE4findEv"
"""Its own name comes after the 128 characters that VS Code matches, mangled or not."""


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("@plain", "@plain"),
        ("@_Znot_mangled", "@_Znot_mangled"),
        ("@_Z3logi", "log"),
        (PUSH, "vector<…>::push_back"),
        (LATE, "Shelf<…>::find"),
        ("@_ZNSt3mapIiiSt4lessIiESaISt4pairIKiiEEEixERS3_", "map<…>::operator[]"),
        ("@_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "std::operator<< <…>"),
        ("@_ZN1n1CltIcEEbT_", "C::operator< <…>"),
        ("@_ZN1n1CgtEi", "C::operator>"),
        ("@_ZN1n1CcvPNS_1AEEv", "C::operator A*"),
        ("@_ZN1n1CnaEm", "C::operator new[]"),
        ("@_ZN1n1CD2Ev", "C::~C"),
        ("@_Z2fpIiEPFvcET_", "fp<…>"),
        ("@_Z2dtIiEDTgtfp_Li1EET_", "dt<…>"),
        ("@_ZN12_GLOBAL__N_14anonEv", "anon"),
        ("@_ZN4shop4nameB5cxx11Ev", "shop::name"),
        ("@_ZZN4shop4Cart4sortEvENK3$_0clEi", "sort::$_0::operator()"),
        ("@_ZZNK1K1qEvENKUliE_clEi", "q::'lambda'::operator()"),
        ("@_ZTVN1n1CE", "vtable for C"),
        ("@_ZTv0_n24_N1n1C1gEv", "virtual thunk to C::g"),
        ("@_ZGVZNK1K1qEvE1z", "guard variable for q::z"),
        ("@_Z1fv.cold.1", "f.cold.1"),
        ("@_ZL1gv.llvm.123", "g"),
        ('@"?g@C@n@@UEAAXXZ"', "C::g"),
        (f"@_ZN4core3fmt5write{HASH}.llvm.99", "fmt::write"),
        (f"@_ZN4core3num23_$LT$impl$u20$usize$GT$11checked_add{HASH}", "usize::checked_add"),
        (f"@_ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$3fmt{HASH}", "<&T as Debug>::fmt"),
        (f"@_ZN5words4main28_$u7b$$u7b$closure$u7d$$u7d${HASH}", "words::main::{{closure}}"),
        ("@_RINvNtC4core3ptr13drop_in_placehE", "ptr::drop_in_place<…>"),
        ("@_RNvXC3appNtC3app4CartNtC4core4Drop4drop", "Cart::drop"),
        ("@_RNCNvC3app4main0", "app::main::{closure#0}"),
        ("@_D3app1S3getMFiZi", "S.get"),
        ("@$s4main3FooV3bar1xySi_tF", "Foo.bar"),
        ('@"array_list.Aligned(u8,null).append"', "Aligned(…).append"),
        ('@"*Hash(Signal, Nil)@Hash(K, V)#resize:Nil"', "Hash(…)#resize"),
        ('@"*String::Builder#<<<Int32>:Nil"', "Builder#<<"),
        ('@"julia_sum!_123"', '@"julia_sum!_123"'),
        ("@\"'a.b(c).d'\"", "@\"'a.b(c).d'\""),
    ],
)
def test_short_form(name, short):
    assert short_name(name) == short


RIVALS = [
    {PUSH: "vector<int, …>::push_back", PUSH.replace("IiSaIiE", "IcSaIcE"): "vector<char, …>::push_back"},
    {"@_Z1fv": "f()", "@_Z1fi": "f(int)", "@_Z1fiz": "f(int, ...)"},
    {"@_Z2cbMN1n1BEi": "cb(int B::*)", "@_Z2cbPi": "cb(int*)"},
    {"@_ZN1A5beginEv": "A::begin", "@_ZNK1A5beginEv": "A::begin const"},
    {"@_ZN1PdeEv": "P::operator*()", "@_ZN1PmlEi": "P::operator*(int)"},
    {"@_Znwm": "operator new(unsigned long)", "@_ZnwmPv": "operator new(unsigned long, void*)"},
    {"@_ZN1a1C1gEv": "a::C::g", "@_ZN1b1C1gEv": "b::C::g"},
    {"@_Z1tIiLb0EEvv": "t<…, false>", "@_Z1tIiLb1EEvv": "t<…, true>"},
    {"@_Z1uI3BoxIiEEvv": "u<Box<int>>", "@_Z1uI3BoxIcEEvv": "u<Box<char>>"},
    {"@_ZN1CD0Ev": "C::~C [deleting]", "@_ZN1CD1Ev": "C::~C [complete]", "@_ZN1CD2Ev": "C::~C [base]"},
    {"@_ZNSaIcE4sizeEv": "std::allocator<…>::size", "@_ZN2my9allocatorIiE4sizeEv": "my::allocator<…>::size"},
    {"@_ZL1gv.llvm.1": "g #1", "@_ZL1gv.llvm.2": "g #2"},
    {f"@_ZN3app3run{HASH}": "app::run #0123", "@_ZN3app3run17hfedcba9876543210E": "app::run #fedc"},
    {
        "@_RNvXC3appNtC3app4CartNtC4core5Debug3fmt": "<Cart as Debug>::fmt",
        "@_RNvXC3appNtC3app4CartNtC4core7Display3fmt": "<Cart as Display>::fmt",
    },
    {
        "@_RNvMC3appNtNtC3app4list7Channel4recv": "list::Channel::recv",
        "@_RNvMC3appNtNtC3app5array7Channel4recv": "array::Channel::recv",
    },
]  # fmt: skip


@pytest.mark.parametrize("expected", RIVALS)
def test_names_that_collide_show_how_they_differ(expected):
    assert distinct_names(expected) == expected


def test_asking_for_one_name_gives_what_asking_for_all_does():
    expected = {name: short for rivals in RIVALS for name, short in rivals.items()}
    everything = [*expected, *(f"@_Z8other{n:03}v" for n in range(500))]
    assert {name: ShortNames(everything)[name] for name in expected} == expected


@pytest.mark.parametrize("name", [PUSH, "@_Znwm", "@_ZNSsixEm", "@_ZNSaIcEC2Ev"])
def test_asking_for_one_name_demangles_few_others(name):
    others = [f"@_Z11lazy{len(name):02}{n:05}v" for n in range(2000)]
    before = demangled.cache_info().misses
    assert ShortNames([*others, name])[name] == short_name(name)
    assert demangled.cache_info().misses - before < 100


def test_a_difference_too_deep_to_show_is_named_by_a_word():
    nested = "@_Z4deepI" + "14SomeLongHolderI" * 9 + "{}" + "E" * 10 + "vv"
    found = distinct_names([nested.format("i"), nested.format("c")])
    assert sorted(short.rpartition(" ")[2] for short in found.values()) == ["[char]", "[int]"]
    assert all(short.startswith("deep<") and len(short) < 128 for short in found.values())


def test_a_long_scope_leaves_room_for_the_own_name():
    short = short_name(f"@_ZN200{'S' * 200}4findEv")
    assert short.endswith("::find")
    assert len(short) < 128


MODULE = f"""\
@table = global ptr {LATE} ; {LATE}
define void {LATE}() {{
entry:
  call void @_Z1fi(i32 1)
  ret void
}}
declare void @_Z1fi(i32)
declare void @_Z1fv()
"""


def test_the_outline_has_the_other_spellings_in_its_detail():
    items = list(outline(Document(MODULE)))
    assert [item.name for item in items] == ["@table", "Shelf<…>::find", "f(int)", "f()"]
    assert [items[0].detail, items[2].detail] == ["ptr", "declared: void (i32) · f(int) · @_Z1fi"]


def test_a_hint_follows_each_mangled_name():
    document = Document(MODULE)

    def shown(first, last, hidden=()):
        found = hints(document, Range(Position(first, 0), Position(last, 1000)), hidden)
        return [(*document.buffer.range(hint.place).start, hint.label) for hint in found]

    assert shown(0, 0) == [(0, 20 + len(LATE), " Shelf<…>::find")]
    assert shown(3, 6) == [(3, 18, " f(int)"), (6, 19, " f(int)")]
    assert shown(0, 7, {"shortNames"}) == []


@pytest.mark.parametrize(
    ("query", "rank", "label"),
    [
        ("find", 0, "Shelf<…>::find"),
        ("Shelf::find", 0, "Shelf<…>::find"),
        ("fi", 1, "Shelf<…>::find"),
        ("shelf fi", 2, "Shelf<…>::find"),
        ("lib::Shelf", 3, demangled(LATE)),
        ("_ZN3lib5Shelf", 3, LATE),
        (LATE, 0, LATE),
    ],
)
def test_a_search_lists_the_spelling_that_matches(query, rank, label):
    chunks = Document(MODULE).buffer.chunks
    [entry] = [e for chunk in chunks for e in file_index.entries_in(chunk, 0) if e.name == LATE]
    assert file_index.rank(entry, query) == rank
    assert file_index.rank(entry, query + "q") is None
    assert file_index.labels([LATE], query)[LATE].text == label


def test_completion_lists_the_short_name_and_writes_the_mangled_one():
    noise = "".join(f"declare void @_Z10f_i_n_d{n:03}v()\n" for n in range(300))
    first = completions(
        cursor(noise + MODULE.replace("  ret", "  call void @find<|>\n  ret"))
    ).items[0]
    assert (first.short_name, first.text) == ("Shelf<…>::find", f"{LATE}()")
    assert first.filter_text("@find").startswith("@find")
    assert first.filter_text("@_ZN") == LATE


def test_a_warning_on_a_late_argument_comes_into_sight():
    agreeing = "i32, " * 50
    shown = plain_hover(f"""
        declare void @_Z4manyv({agreeing}i64) nounwind
        define void @f() {{ c<|>all void @_Z4manyv({"i32 0, " * 50}i8 1) ret void }}
    """)
    assert shown.split("\n")[:3] == [
        "This call → many:",
        "  50 without a fault",
        "  i8 1 → i64 ⚠ the types differ",
    ]


def test_the_outline_of_a_pass_log():
    dump = "; *** IR Dump After {} ***\ndefine void @_Z3logi(i32 %n) {{\n  {}\n}}\n"
    other = "define void @f() {\n  ret void\n}\n"
    log = dump.format("A on _Z3logi", "ret void") + dump.format("B on [module]", "unreachable")
    first, second = outline(Document(log + other))
    assert first.name == "A on log"
    assert "log" in [child.name for child in second.children]
