"""Released packages, each file as if it were added. Every block counts as false."""

import time

from tests.bench.secrets.forms import scan_file

MAX_BYTES = 300_000


def measure_folder(folder, verbose=False):
    files = size = lines = touched = blocks = warnings = seconds = 0
    for path, text in _texts(folder):
        started = time.process_time()
        findings, masked = scan_file(path, text)
        seconds += time.process_time() - started
        changed = [(a, b) for a, b in zip(text.split("\n"), masked, strict=False) if a != b]
        files, size = files + 1, size + len(text)
        lines, touched = lines + len(masked), touched + len(changed)
        for finding in findings:
            blocks, warnings = blocks + finding.blocks, warnings + (not finding.blocks)
            if finding.blocks or verbose:
                shown = masked[finding.line - 1].strip()[:120]
                print(f"  {finding.severity} {finding.place} {finding.rule_id}: {shown}")
        for before, after in changed if verbose else ():
            print(f"  masked {path}: {before.strip()[:100]} -> {after.strip()[:100]}")
    return (
        f"{files} files, {size / 1e6:.0f} MB, {seconds:.0f} s of CPU; {blocks} blocks "
        f"({blocks / files * 2000:.2f} in 2,000 files), {warnings} warnings; "
        f"{touched} of {lines} lines masked ({touched / lines:.2%})"
    )


def _texts(folder):
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.stat().st_size <= MAX_BYTES and path.name != "RECORD":
            data = path.read_bytes()
            if data and b"\0" not in data:
                text = data.decode(errors="replace").replace("\r\n", "\n")
                yield path.relative_to(folder).as_posix(), text
