#!/usr/bin/env python3
"""Sends what a person changes in Claude Code's files, between its turns, to Agnus.

Copy it to .claude/hooks/agnus.py, and add claude-code-settings.json to .claude/settings.json.
It needs `agnus`, AGNUS_URL and AGNUS_API_KEY. It sends code, and never the conversation.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

MAX_FILES = 20


def git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    return os.fsdecode(done.stdout).removesuffix("\n")


def name_for(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def position() -> str:
    """It changes with the branch, and with a pull, merge or rebase, which all set ORIG_HEAD."""
    return f"{git('branch', '--show-current')} {git('rev-parse', '-q', '--verify', 'ORIG_HEAD')}"


def note_file(state: Path, file: Path) -> None:
    if file.is_relative_to(Path.cwd()) and not git("check-ignore", "--", str(file)):
        state.mkdir(parents=True, exist_ok=True)
        (state / f"{name_for(str(file))}.path").write_bytes(os.fsencode(file))


def noted(state: Path) -> list[tuple[Path, Path]]:
    """Each file that the agent wrote, and the place of its copy."""
    notes = sorted(state.glob("*.path"))[:MAX_FILES]
    pairs = [(Path(os.fsdecode(note.read_bytes())), note.with_suffix(".copy")) for note in notes]
    return [(file, copy) for file, copy in pairs if file.is_file() and not file.is_symlink()]


def keep_copies(state: Path) -> None:
    """At the end of the turn, so that the agent's own later edits are no corrections."""
    for file, copy in noted(state):
        shutil.copyfile(file, copy)
        (state / "position").write_bytes(os.fsencode(position()))


def send_changes(state: Path) -> None:
    before = state / "position"
    # Once git has moved, the files differ though nobody corrected them.
    if before.exists() and os.fsdecode(before.read_bytes()) == position():
        for file, copy in noted(state):
            if copy.exists() and copy.read_bytes() != file.read_bytes():
                # What this hook prints would be added to the agent's context.
                command = ["agnus", "correct", str(copy), str(file)]
                subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    shutil.rmtree(state, ignore_errors=True)


def main() -> None:
    event = json.load(sys.stdin.buffer)
    os.chdir(os.environ["CLAUDE_PROJECT_DIR"])
    if not (git_folder := git("rev-parse", "--absolute-git-dir")):
        return
    state = Path(git_folder, "agnus-agent", name_for(event["session_id"]))
    if event["hook_event_name"] == "PostToolUse":
        note_file(state, Path(event["tool_input"]["file_path"]).resolve())
    elif event["hook_event_name"] == "Stop":
        keep_copies(state)
    else:
        send_changes(state)


if __name__ == "__main__":
    main()
