"""A coverage-guided run on one parser: `python -m tests.fuzz.guided NAME -max_total_time=60`.

Needs `pip install atheris`. NAME is a key of `TARGETS`; the other arguments go to libFuzzer.
"""

import os
import sys
from pathlib import Path
from tempfile import mkdtemp

import atheris
import django

PARSERS = ["agnus.config", "agnus.diffs", "agnus.gateway", "reviews", "rules"]


def main(name, *options):
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    with atheris.instrument_imports(include=PARSERS):
        django.setup()
        import rules.vault.reader  # noqa: F401  (it would otherwise load later, uninstrumented)
        from tests.fuzz.targets import TARGETS
    target, folder = TARGETS[name], Path(mkdtemp(prefix="agnus-fuzz-"))
    corpus, words = folder / "corpus", folder / "words"
    corpus.mkdir()
    for number, sample in enumerate(target.samples):
        (corpus / str(number)).write_bytes(sample.encode())
    pieces = (piece.encode(errors="replace") for piece in target.pieces)
    escaped = ("".join(rf"\x{byte:02x}" for byte in piece) for piece in pieces)
    words.write_text("".join(f'"{piece}"\n' for piece in escaped))
    print(f"The corpus, and any input that fails, are kept in {folder}")
    arguments = [name, str(corpus), f"-dict={words}", f"-artifact_prefix={folder}/", *options]
    atheris.Setup(arguments, lambda data: target.check(data.decode(errors="replace")))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
