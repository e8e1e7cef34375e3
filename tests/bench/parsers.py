"""Whether a parser's time grows faster than its input: `python -m tests.bench.parsers [NAME...]`.

Repeats one or two pieces of a parser's syntax at places in a sound text, then eight times as often.
"""

import gc
import os
import random
import sys
import time
from contextlib import suppress

import django

CHARACTERS, FACTOR = 10_000, 8
TRIALS = 100
NOISE_SECONDS = 0.02


def seconds(target, text):
    from agnus.errors import BadInput
    from agnus.gateway import UnusableReply

    started = time.process_time()
    with suppress(BadInput, UnusableReply):
        target.parse(text)
    return time.process_time() - started


def measure(name, target):
    chance, slowest, faults = random.Random(0), (0, ""), 0
    for _ in range(TRIALS):
        sample = chance.choice(target.samples)
        at = chance.choice([0, len(sample), *chance.choices(range(len(sample)), k=6)])
        unit = "".join(chance.choices(target.pieces, k=chance.choice([1, 2])))
        case = f"{unit!r} after {sample[:at][-20:]!r}"
        # A slow run is tried again, as it may be noise. Each text differs, so no cache helps.
        for _ in range(3):
            count = CHARACTERS // len(unit) + chance.randrange(50)
            texts = (sample[:at] + unit * n + sample[at:] for n in (count, count * FACTOR))
            small, large = (seconds(target, text) for text in texts)
            if large <= NOISE_SECONDS + 2 * FACTOR * small:
                break
        else:
            faults += 1
            print(f"  {case}: {small:.3f} s, then {large:.3f} s")
        slowest = max(slowest, (large, case))
    print(f"{name}: {faults} of {TRIALS} grew too fast. Slowest: {slowest[0]:.2f} s, {slowest[1]}")
    return faults


def main(names):
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.fuzz.targets import TARGETS

    gc.freeze()
    return int(sum(measure(name, TARGETS[name]) for name in names or TARGETS) > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
