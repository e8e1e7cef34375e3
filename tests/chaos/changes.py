"""The pull requests: what each head holds, and what the model says of it."""

import re
import subprocess
import threading
from dataclasses import dataclass, field

from tests.support.model import review, saying
from tests.support.pull import finding

_FIRST = "ratio = 1 / 0\nsteps = [1, 2]\nlast = steps[2]\n"
_MENDED = "ratio = 1 / 2\nsteps = [1, 2]\nlast = steps[1]\n"
_ADDED = 'port = int("eighty")\n'
FIRST_REMARKS = ("This divides by zero.", "The index lies past the end of the list.")
ANSWER = "I have checked the code."
SECOND_REMARKS = ("Words cannot be parsed as an integer.",)


@dataclass(kw_only=True, eq=False)
class Change:
    """Its first head has two bugs. Its second, if that is pushed, mends both and adds a third."""

    index: int
    repository: object
    clone: object
    number: int
    heads: list  # both, from the start
    opened: bool = False
    pushed_again: bool = False
    poisonous: bool = False
    silenced: bool = False  # its webhooks are dropped
    suffered: set = field(default_factory=set)  # families of fault
    # By head, set once the proxy has seen it pass.
    announced: dict = field(default_factory=dict)
    judged: dict = field(default_factory=dict)

    def __post_init__(self):
        for head in self.heads:
            self.announced[head], self.judged[head] = threading.Event(), threading.Event()

    def __str__(self):
        return f"{self.repository.name}#{self.number}"

    @property
    def pushed(self):
        return self.heads if self.pushed_again else self.heads[:1]

    def open(self):
        author = self.repository.forge.author
        assert self.repository.open_pull(author, f"change-{self.index}") == self.number
        self.opened = True

    def push_again(self):
        self.clone.git("push", "origin", f"{self.heads[1]}:refs/heads/change-{self.index}")
        self.pushed_again = True


def prepare_changes(repository, indexes):
    """Pushes each first head to a branch. No pull request is open yet."""
    clone = repository.clone(repository.forge.author)
    stream = ""
    for index in indexes:
        first = {"rates.py": _FIRST}
        second = {"rates.py": _MENDED, "ports.py": _ADDED}
        stream += _commit(f"change-{index}", "refs/remotes/origin/main", index, first)
        stream += _commit(f"later-{index}", f"refs/heads/change-{index}", index, second)
    command = ["git", "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(command, cwd=clone.path, input=stream, text=True, check=True)
    clone.git("push", "origin", "refs/heads/change-*:refs/heads/change-*")
    branches = clone.git("branch", "--format=%(refname:short) %(objectname)").splitlines()
    tips = dict(map(str.split, branches))
    return [
        Change(
            index=index,
            repository=repository,
            clone=clone,
            number=number,
            heads=[tips[f"change-{index}"], tips[f"later-{index}"]],
        )
        for number, index in enumerate(indexes, 1)
    ]


def _commit(branch, parent, index, files):
    header = f"commit refs/heads/{branch}\ncommitter author <author@example.com> now\n"
    written = "".join(
        f"M 644 inline change_{index}/{name}\ndata {len(text)}\n{text}"
        for name, text in files.items()
    )
    return f"{header}data 7\nChange\nfrom {parent}\n{written}\n"


def index_in(text):
    return int(re.search(r"change_(\d+)/", text)[1])


def answer(prompt):
    folder = f"change_{index_in(prompt)}"
    if "the one to answer" in prompt:
        return saying("withdraw" if index_in(prompt) % 2 else "hold", ANSWER)
    if "eighty" in prompt:
        found = finding(file=f"{folder}/ports.py", line=1, description=SECOND_REMARKS[0])
        return review([found], fixed=re.findall(r"^### (B\d+)", prompt, re.MULTILINE))
    return review(
        finding(file=f"{folder}/rates.py", line=line, description=remark)
        for line, remark in zip((1, 3), FIRST_REMARKS, strict=True)
    )
