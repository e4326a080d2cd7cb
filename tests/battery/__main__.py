"""Pin the battery's present results."""

import json

from tests.battery import FAMILIES, PINNED, digests

PINNED.write_text(json.dumps({family: digests(family) for family in FAMILIES}, indent=1) + "\n")
