"""Timing helpers. Figures are medians, and each is taken in turn with its floor."""

import statistics
import time
from collections import defaultdict
from contextlib import contextmanager


class Timings:
    def __init__(self):
        self._samples = defaultdict(list)

    @contextmanager
    def of(self, name):
        began = time.perf_counter()
        yield
        self.add(name, time.perf_counter() - began)

    def add(self, name, seconds):
        self._samples[name].append(seconds)

    @property
    def names(self):
        return list(self._samples)

    def ms(self, name):
        return 1000 * statistics.median(self._samples[name])

    def ratio(self, name, floor):
        return f"{self.ms(name) / self.ms(floor):.2f} ({self.ms(name):.1f} ms)"


def settle():
    """Lets the host finish its writes, so that they are not charged to the next call."""
    time.sleep(0.03)


def print_table(header, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    print(lines[0], "|-" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)
