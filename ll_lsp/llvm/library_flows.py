"""How pointers pass through the functions of the C and C++ libraries."""

from typing import NamedTuple

from ll_lsp import lazy

_TABLE = {
    "new": "malloc calloc aligned_alloc memalign valloc pvalloc __rust_alloc __rust_alloc_zeroed",
    "": "free cfree free_sized __rust_dealloc",
    "new, 0 > r": "realloc reallocf reallocarray __rust_realloc",
    "new, *0 > *r": "strdup strndup __strdup __strndup wcsdup",
    "0 > r, *1 > *0 for 2": "memcpy memmove strncpy __memcpy_chk __memmove_chk __strncpy_chk",
    "0 > r, *1 > *0": "strcpy wcscpy wcsncpy wmemcpy wmemmove __strcpy_chk",
    "0 ~ r, *1 > *0": "stpcpy stpncpy mempcpy memccpy wmempcpy __stpcpy_chk __mempcpy_chk",
    "0 > r, *1 ~ *0": "strcat strncat wcscat wcsncat __strcat_chk __strncat_chk",
    "*1 > *0": "strlcpy",
    "*1 ~ *0": "strlcat",
    "*0 > *1 for 2": "bcopy",
    "0 > r, 1 ~ *0": "memset wmemset __memset_chk",
    "0 ~ r": "strchr strrchr strchrnul strstr strcasestr strpbrk memchr memrchr rawmemchr memmem "
    "index rindex wcschr wcsrchr wcsstr wcspbrk wmemchr basename __xpg_basename dirname "
    "__dynamic_cast",
    "0 > r, more": "fgets fgetws fgets_unlocked gets getcwd mkdtemp __fgets_chk",
    "1 > r, more": "realpath gmtime_r localtime_r ctime_r asctime_r",
    "0 ~ *1, more": "strtol strtoul strtoll strtoull strtod strtof strtold strtoimax strtoumax "
    "wcstol wcstoul wcstod __isoc23_strtol __isoc23_strtoul __isoc23_strtoll __isoc23_strtoull",
    "0 ~ r, 0 ~ *2, *2 ~ r": "strtok_r __strtok_r wcstok",
    "*0 ~ r, *0 ~ *0": "strsep",
    "0 ~ r, keeps": "strtok",
    "*0 ~ *0, 3 calls 0~ 0~": "qsort",
    "*0 ~ *0, 3 calls 0~ 0~ 4": "qsort_r",
    "1 ~ r, 4 calls 0 1~": "bsearch lfind",
    "2 calls 3, more": "pthread_create",
    "1 calls 2, more": "thrd_create",
    "0 calls 1": "__cxa_atexit __cxa_thread_atexit",
    "keeps": "pthread_setspecific tss_set pthread_exit thrd_exit putenv tsearch hsearch insque "
    "_ZNSt8__detail15_List_node_base7_M_hookEPS0_ "
    "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_ "
    "_ZNSt8__detail15_List_node_base4swapERS0_S1_ "
    "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_ "
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
}
"""A number is an argument, `r` is the result, and `*` is the memory that one points to. `a > b`
passes `a` to `b` as it is, and `a ~ b` at some other offset. `for` names the length of a copy.
`f calls a b` calls back with those arguments. The words are the flags of `Behaviour`."""
_NEW = lazy.regex(
    r"@(_Zn[wa][mjy](St11align_val_t)?(RKSt9nothrow_t)?$|\"\?\?(2|_U)@YAPE?AX(_K|I)@Z)"
)
_DELETE = lazy.regex(r"@(_Zd[la]Pv[mjy]?(St11align_val_t)?(RKSt9nothrow_t)?$|\"\?\?(3|_V)@YAX)")
_PASSAGE = lazy.regex(r"(\*?)(\d) ([>~]) (\*?)(\d|r)(?: for (\d))?")
NEVER_CALLED = frozenset({"@__cxa_pure_virtual", "@__cxa_deleted_virtual", "@_purecall"})
"""What fills the slots of a vtable that no correct program calls."""


class Passage(NamedTuple):
    """One way from an argument to another, or to the result."""

    source: int
    from_memory: bool
    target: int | None
    """None for the result."""
    to_memory: bool
    keeps_offsets: bool
    length: int | None
    """The argument that counts the bytes of a copy."""


class Callback(NamedTuple):
    callee: int
    arguments: tuple[int, ...]
    shifted: frozenset[int]
    """The callee's parameters that get a pointer to some element of the argument's array."""


class Behaviour(NamedTuple):
    passages: tuple[Passage, ...] = ()
    callback: Callback | None = None
    new: bool = False
    """Whether it can return memory that nothing else points to."""
    more: bool = False
    """Whether it also reads or writes through its arguments in other ways."""
    keeps: bool = False
    """Whether it keeps what it is given, where a later call can get it back."""


def _parse(text: str) -> Behaviour:
    clauses = text.split(", ")
    passages, callback = [], None
    for clause in clauses:
        if match := _PASSAGE.fullmatch(clause):
            load, source, arrow, store, target, length = match.groups()
            to, count = None if target == "r" else int(target), int(length) if length else None
            passages.append(Passage(int(source), bool(load), to, bool(store), arrow == ">", count))
        elif " calls " in clause:
            callee, _, *passed = clause.split()
            shifted = frozenset(i for i, each in enumerate(passed) if "~" in each)
            callback = Callback(int(callee), tuple(int(each[0]) for each in passed), shifted)
    flags = (flag in clauses for flag in ("new", "more", "keeps"))
    return Behaviour(tuple(passages), callback, *flags)


_BEHAVIOURS = {f"@{name}": _parse(text) for text, names in _TABLE.items() for name in names.split()}
COPY = _parse("*1 > *0 for 2")
"""That of `llvm.memcpy` and its kin."""


def behaviour_of(name: str) -> Behaviour | None:
    """What a function does, if a module only declares it."""
    name = "@malloc" if _NEW.match(name) else "@free" if _DELETE.match(name) else name
    return _BEHAVIOURS.get(name)
