"""Pin the battery's present results: ``python -m tests.battery [FAMILY...]``."""

import json
import sys

from tests.battery import FAMILIES, PINNED, digests

for family in sys.argv[1:] or FAMILIES:
    (PINNED / f"{family}.json").write_text(json.dumps(digests(family), indent=1) + "\n")
