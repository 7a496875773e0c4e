"""Scores ll-lsp on the shared corpus, and fails if any measure is below its floor."""

import json
import subprocess
import sys
from pathlib import Path

SCORE = Path(__file__).parents[2] / "shared" / "tools" / "score"
FLOORS = {
    "no internal error": 1.0,
    "valid file accepted": 0.999,
    "invalid file rejected": 0.98,
    "slip caught": 0.995,
    "slip located": 0.99,
    "typo gives one error": 0.97,
    "broken debug info noticed": 0.9,
}


def main() -> int:
    totals = json.loads(subprocess.check_output([SCORE, "--json"]))
    missed = False
    for measure, floor in FLOORS.items():
        held, total = totals[measure]
        verdict = "ok" if held / total >= floor else f"BELOW {floor:.1%}"
        missed |= verdict != "ok"
        print(f"{measure:28}{held:6} / {total:<6}{held / total:8.2%}  {verdict}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
