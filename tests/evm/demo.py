"""Plays three nights against a local anvil, for ./run demo --chain."""

import shutil
import sys
from pathlib import Path

from rig import Rig

folder = Path(sys.argv[1]).resolve()
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
rig = Rig(folder)


def show(*arguments, exit=0):
    result = rig.run(*arguments, exit=exit)
    print(f"\n$ playshare {' '.join(arguments)}\n{result.stdout}{result.stderr}", end="")


try:
    rig.configure(approval__first_plan="true")
    print(f"A stand-in for Sandbox.sol is at {rig.chain.address}, on an anvil at {rig.chain.url}.")
    for night in range(3):
        print(f"\n== Night {night + 1} ==")
        rig.play(night)
        rig.chain.fund(10**17)
        rig.chain.wait_days()
        if night == 0:
            print("A store's first plan is held, so this run exits 75 until someone approves.")
            show("nightly", "telemetry", exit=75)
            show("approve")
        show("nightly", "telemetry")
    show("status")
    show("pending", "--game", "3")
finally:
    rig.stop()
