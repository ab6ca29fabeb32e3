"""The soak must fail for each fault that it looks for. These runs are made up, with no server."""

import sys
import unittest

from support import ROOT

sys.path.append(str(ROOT))
from bench.harness.soak import WRITERS, Sample, Soak, Transaction  # noqa: E402

SECONDS = 60


def sound_run():
    """Writers commit at even intervals, and the table keeps 12 s where 10 s are promised."""
    soak = Soak(None, SECONDS)
    soak.tiles = [Transaction(0, 0, 0)] * 50 * SECONDS
    soak.written = [
        [Transaction(0, n / writer.rate, n / writer.rate) for n in range(writer.rate * SECONDS)]
        for writer in WRITERS
    ]
    for now in range(10, SECONDS + 11, 10):
        sample = Sample(now, now, 1000, 0, {1: 1000}, {}, {})
        for at, writer in enumerate(WRITERS):
            batches = range(1, min(now, SECONDS) * writer.rate + 1)
            sample.view[at] = (writer.rows * len(batches), writer.rows * sum(batches), batches[-1])
            whole = (writer.rows, sum(range(writer.rows + 1)))
            sample.table |= {(at, batch): whole for batch in batches[-12 * writer.rate:]}
        soak.samples.append(sample)
    soak.last = soak.samples.pop()
    return soak


class Checks(unittest.TestCase):
    def failed(self, soak):
        return [name.split(",")[0] for name, _, passed in soak.checks() if not passed]

    def test_a_sound_run_passes(self):
        self.assertEqual(self.failed(sound_run()), [])

    def test_each_fault_fails_its_check(self):
        rows = "Rows of transactions that a sample lost or doubled"
        for fault, check in [
            (lambda soak: soak.samples[2].table.pop((0, 2100)), rows),
            (lambda soak: soak.samples[2].table.update({(1, 299): (11, 55)}), rows),
            (lambda soak: soak.samples[2].view.update({0: (3001, 4501501, 3000)}),
             "Samples with a wrong view"),
            (lambda soak: soak.errors.append("ERROR: deadlock detected"), "Errors and warnings"),
            (lambda soak: soak.tiles.clear(), "Tiles a second"),
            (lambda soak: setattr(soak.samples[-1], "size", 1200), "File"),
            (lambda soak: [sample.memory.update({1: 1200}) for sample in soak.samples[-2:]],
             "Retained memory"),
        ]:
            with self.subTest(check=check):
                soak = sound_run()
                fault(soak)
                self.assertEqual(self.failed(soak), [check])
