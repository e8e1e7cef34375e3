"""How often ordinary code gets a data tag: `python -m tests.bench.tagging FOLDER`."""

import sys
import time
from pathlib import Path

from agnus.redaction import tags_in

SUFFIXES = {".py", ".js", ".ts", ".go", ".java", ".json", ".yml", ".yaml", ".md", ".csv"}
MAX_BYTES = 300_000


def main(folder):
    files = characters = tagged = seconds = 0
    for path in sorted(Path(folder).rglob("*")):
        if path.suffix in SUFFIXES and path.is_file() and path.stat().st_size <= MAX_BYTES:
            text = path.read_text(errors="replace")
            started = time.process_time()
            tags = tags_in(text)
            seconds += time.process_time() - started
            files, characters, tagged = files + 1, characters + len(text), tagged + bool(tags)
            if tags:
                print(*sorted(tags), path.relative_to(folder))
    print(f"{tagged} of {files} files, {characters / 1e6:.0f} MB, {seconds:.1f} s of CPU")


if __name__ == "__main__":
    main(sys.argv[1])
