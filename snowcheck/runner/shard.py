"""One of N equal parts of the runs, for a CI matrix."""

import re

from msgspec import Struct

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.text import digest


class Shard(Struct, frozen=True):
    # From 1, as CI services count.
    index: int = 1
    count: int = 1

    def holds(self, run_id: str) -> bool:
        return self.count == 1 or int(digest(run_id), 16) % self.count == self.index - 1


def parse_shard(text: str) -> Shard:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise SnowcheckError(f"--shard {text}: expected I/N with I from 1 to N, such as 2/4.")
    return Shard(int(found[1]), int(found[2]))
