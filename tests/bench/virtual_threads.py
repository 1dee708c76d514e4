"""What part of a slowdown of virtual threads is edenscope's, and what part is any agent's?

    PYTHONPATH=tests python tests/bench/virtual_threads.py

Run it on an idle machine.
"""

import statistics
import tempfile
from pathlib import Path

from harness import jvm, peers
from harness.cli import agent_flag

ROUNDS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        arms = {
            "none": [],
            "an agent with no events": [peers.idle_agent(Path(scratch))],
            "edenscope": [agent_flag(f"dir={scratch}")],
        }
        for jdk in (21, 25):
            seconds = {arm: [] for arm in arms}
            for _ in range(ROUNDS):
                for arm, options in arms.items():
                    run = jvm.run_java("known", "known.Yielding", jdk=jdk, options=options)
                    seconds[arm].append(float(run.stdout.split()[-1]))
            plain = statistics.median(seconds["none"])
            for arm, values in seconds.items():
                ratios = sorted(value / plain for value in values)
                median = statistics.median(ratios)
                print(f"JDK {jdk}, {arm}: {median:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
