"""Which passes a log shows, and which ran on a function since it was last dumped."""

from collections.abc import Iterable

from ll_lsp.syntax.banners import Banner, When

_MANY_PASSES = 8
"""Nobody lists this many after `-print-after=`."""
_RECURRENCE = 3
"""In a full log, a pass is dumped on one function fewer times than this on average."""


class Coverage:
    def __init__(self) -> None:
        self.is_filtered = False
        """Whether a pass over the module was dumped with only some of its functions."""
        self.has_strange_changes = False
        """Whether a dump has shown a change that its pass cannot have made."""
        self._clock = 0
        self._unseen: dict[str | None, list[tuple[int, Banner]]] = {}
        """By function, or under None for all: passes whose result has not been dumped."""
        self._seen_at: dict[str, int] = {}
        self._dumped: set[tuple[str, str]] = set()
        self._passes: set[str] = set()
        self._dumps = 0
        self._kinds: set[When] = set()
        self._has_comments = False

    def note(self, banner: Banner, functions: list[str], changed_loop: bool) -> None:
        """Call it for each banner, after `saw`. A loop's dump does not show all of a change."""
        self._clock += 1
        when = banner.when
        self._kinds.add(when)
        self._has_comments |= banner.is_comment
        is_dump = when is When.AFTER or (when is When.BEFORE and When.AFTER not in self._kinds)
        if is_dump and len(self._passes) < _MANY_PASSES:  # Beyond, `is_selective` is settled.
            self._dumps += 1
            self._passes.add(banner.pass_name)
            self._dumped.add((banner.pass_name, " ".join(functions) + banner.unit))
        covered: list[str | None] = [*functions] or [None]
        for name in covered:
            unseen = self._unseen.setdefault(name, [])
            while unseen and unseen[-1][1].pass_name == banner.pass_name and _ends(unseen, banner):
                unseen.pop()
            if changed_loop or when in (When.BEFORE, When.RUNNING, When.HIDDEN):
                unseen.append((self._clock, banner))

    def saw(self, names: Iterable[str]) -> None:
        for name in names:
            self._unseen.pop(name, None)
            self._seen_at[name] = self._clock

    def saw_everything(self) -> None:
        self._unseen.clear()
        self._seen_at.clear()

    def suspects(self, name: str, banner: Banner, is_new: bool) -> tuple[str, ...]:
        """The passes that may have made a change that shows under `banner`, in order."""
        # `-print-changed` leaves out only what changes nothing; its banners are not comments.
        counts_running = self._has_comments or banner.is_comment
        passes = [
            earlier.pass_name
            for clock, earlier in self._since(name)
            if counts_running or earlier.when is not When.RUNNING
            if not (earlier.when is When.RUNNING and _starts(earlier, banner, clock, self._clock))
        ]
        # A pass over one function makes no other: that was done out of sight.
        by_another = is_new and banner.is_function
        if banner.when is When.AFTER and not by_another:
            passes.append(banner.pass_name)
        return tuple(dict.fromkeys(passes))

    @property
    def lists_every_pass(self) -> bool:
        """Whether the log names even the passes that it does not dump."""
        return not self._kinds.isdisjoint((When.START, When.UNCHANGED, When.RUNNING))

    @property
    def dumps_only_changes(self) -> bool:
        """Whether it is certainly a log of `-print-changed`."""
        return When.START in self._kinds

    @property
    def is_selective(self) -> bool:
        """Whether it looks like `-print-after=NAME`, where other passes run unseen."""
        if self.lists_every_pass or len(self._passes) >= _MANY_PASSES:
            return False
        recurs = self._dumps >= _RECURRENCE * len(self._dumped)
        return len(self._passes) == 1 or recurs or self.has_strange_changes

    def vouches_for(self, name: str) -> bool:
        """Whether it is safe to assume that nothing has changed an entity since its last dump."""
        if self.is_filtered and name not in self._seen_at:
            return False
        if any(banner.when in (When.HIDDEN, When.RUNNING) for _, banner in self._since(name)):
            return False
        return self.lists_every_pass or len(self._passes) >= _MANY_PASSES

    def _since(self, name: str) -> list[tuple[int, Banner]]:
        unseen = self._unseen.get(name, []) + self._unseen.get(None, [])
        return sorted(each for each in unseen if each[0] > self._seen_at.get(name, 0))


def _ends(unseen: list[tuple[int, Banner]], banner: Banner) -> bool:
    """Whether `banner` is a later stage of the same run of a pass as the last unseen one."""
    earlier = unseen[-1][1].when
    if earlier is When.RUNNING:
        return banner.when is not When.RUNNING
    return earlier is When.BEFORE and banner.when in (When.AFTER, When.UNCHANGED)


def _starts(running: Banner, banner: Banner, clock: int, now: int) -> bool:
    """Whether `running` announced the pass that `banner` precedes, which has done nothing yet."""
    is_early = banner.when in (When.BEFORE, When.CRASH)
    return is_early and clock == now and running.pass_name == banner.pass_name
