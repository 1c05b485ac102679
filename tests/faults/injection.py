"""Runs a command once for each point at which injector.c can make it go wrong."""

import os
import random
import shutil
import struct
from pathlib import Path

import pytest
from harness import PROGRAM

INJECTOR = Path(PROGRAM).parent / "tests" / "libinjector.so"
DISK, MEMORY = 0, 1
FAIL, KILL, FILL_DISK = 0, 1, 2
KILLED = 137
FAULTS = {"disk-fails": (DISK, FAIL), "killed": (DISK, KILL), "disk-fills": (DISK, FILL_DISK),
          "memory-fails": (MEMORY, FAIL)}
# `./run faults` tries every point. Otherwise a longer list is sampled, by FAULT_SEED.
MOST_POINTS = int(os.environ.get("FAULT_POINTS", 25))
WRITTEN = ("playshare.db", "out", "backup")


class Trials:
    def __init__(self, desk, command, fault):
        if not INJECTOR.exists():
            pytest.skip("the sanitizers have their own allocator")
        self.desk, self.command, (self.kind, self.effect) = desk, [*command, "--threads", 1], FAULTS[fault]
        self.saved = desk.folder / "saved"
        self.copy(desk.folder, self.saved)

    @staticmethod
    def copy(source, target):
        for name in WRITTEN:
            shutil.rmtree(target / name, ignore_errors=True)
            if (source / name).exists():
                shutil.copytree(source / name, target / name)

    def run(self, point):
        """From the saved files. Returns the result, and what the injector has to tell."""
        self.copy(self.saved, self.desk.folder)
        plan = self.desk.folder / self.desk.write("plan", struct.pack("3q32x", self.kind, point, self.effect))
        result = self.desk.run(*self.command, exit=None, env={"LD_PRELOAD": str(INJECTOR), "LD_FAULT_PLAN": str(plan)})
        *counts, struck, in_curl = struct.unpack("24x4q", plan.read_bytes())
        return result, counts[self.kind], struck, in_curl

    def __iter__(self):
        """Yields the undisturbed run's result, and then that of each point."""
        result, count, *_ = self.run(-1)
        assert result.returncode == 0 and count > 5, result.stderr
        yield result
        points = random.Random(os.environ.get("FAULT_SEED", "1")).sample(range(count), min(count, MOST_POINTS))
        self.struck = 0
        for point in sorted(points):
            result, _, struck, in_curl = self.run(point)
            self.struck += struck
            print(f"point {point} of {count}: exit {result.returncode} {result.stderr}")
            # OpenSSL and the loader may crash without memory. To the store that is one more kill.
            if not in_curl and (result.returncode, self.effect) != (KILLED, KILL):
                assert result.returncode == 0 or result.returncode in (1, 75) and result.stderr
            yield result
        assert self.struck >= 0.9 * len(points)
