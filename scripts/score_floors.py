"""Scores ll-lsp on the shared corpus, and fails if any measure is below its floor."""

import json
import subprocess
import sys
from pathlib import Path

from ll_lsp.lit import lit_test
from ll_lsp.lit.templates import template_of
from ll_lsp.syntax import Buffer
from ll_lsp.workspace.files import read_text

SCORE = Path(__file__).parents[2] / "shared" / "tools" / "score"
REJECTED = "invalid file rejected"
FLOORS = {
    "no internal error": 1.0,
    "valid file accepted": 0.999,
    REJECTED: 0.98,
    "slip caught": 0.995,
    "slip located": 0.99,
    "typo gives one error": 0.97,
    "broken debug info noticed": 0.9,
}


def main() -> int:
    *misses, last = subprocess.check_output([SCORE, "--json", "--failures"], text=True).splitlines()
    totals = json.loads(last)
    for measure, _, path in (miss.partition(": ") for miss in misses):
        if measure == REJECTED and _is_template(Path(path)):
            totals[measure][1] -= 1
    missed = False
    for measure, floor in FLOORS.items():
        held, total = totals[measure]
        verdict = "ok" if held / total >= floor else f"BELOW {floor:.1%}"
        missed |= verdict != "ok"
        print(f"{measure:28}{held:6} / {total:<6}{held / total:8.2%}  {verdict}")
    return int(missed)


def _is_template(path: Path) -> bool:
    """The corpus has the verdict on a test's own text, and we check what `sed` makes of it."""
    return template_of(lit_test(Buffer(read_text(str(path))))) is not None


if __name__ == "__main__":
    sys.exit(main())
