"""`python -m tests.bench.secrets [--verbose] [FOLDER ...]`, with folders of released packages."""

import argparse
from pathlib import Path

from tests.bench.secrets.forms import FOLDER, measure_forms
from tests.bench.secrets.packages import measure_folder

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folders", nargs="*", type=Path)
parser.add_argument("--values", type=int, default=20, help="for each form")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--verbose", action="store_true", help="list each miss and each masked line")
options = parser.parse_args()

for file in sorted(FOLDER.glob("*.jsonl")):
    print(f"{file.name}: {measure_forms(file, options.values, options.seed, options.verbose)}")
for folder in options.folders:
    print(f"{folder}: {measure_folder(folder, options.verbose)}")
