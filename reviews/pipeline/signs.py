"""The words by which the classifier knows what a change touches."""

import re


def _any(words: str) -> re.Pattern[str]:
    """For text in lower case. Ignoring case would make the search three times as slow."""
    return re.compile("|".join(words.lower().split()))


def _path_part(words: str) -> re.Pattern[str]:
    return re.compile(rf"(^|[/_.-])({'|'.join(words.split())})([/_.-]|$)", re.IGNORECASE)


PROSE_PATH = re.compile(
    r"\.(md|mdx|rst|adoc|po|css|scss|less|svg)$|(^|/)docs?/.*\.txt$"
    r"|(^|/)(LICENSE|AUTHORS|CHANGES|CHANGELOG|NOTICE|README)(\.txt)?$",
    re.IGNORECASE,
)
# Likely not written by hand. That is enough to rank or index a file by, and not to skip it.
NOT_BY_HAND = re.compile(
    r"(^|/)(_?vendor(ed)?|third[_-]party|node_modules|bower_components|site-packages|Pods|dist"
    r"|\.yarn|__generated__)/|(\.lock|-lock\.\w+|\.sum|\.map|\.snap)$|\.(min|pb|generated)\.|_pb2"
)
TEST_PATH = _path_part("tests? specs? testdata fixtures")
SECURITY_PATH = _path_part(
    "auth[nz]? authentication oauth security crypto login permissions? workflows"
)
COMPLIANCE_PATH = _path_part("gdpr hipaa pci privacy consent compliance")

_AUTHENTICATION = r"""passw(or)?d authenticat authori[sz]\w oauth \bjwt csrf credential \blogin
    (access|refresh|auth|bearer|session).?token api.?key has_perm is_admin is_superuser"""
SECURITY = _any(
    rf"""{_AUTHENTICATION} secret encrypt decrypt \bhmac \bssl \btls saniti[sz] \beval\( \bexec\(
    subprocess os\.system shell=True pickle\.load yaml\.load innerHTML mark_safe \.execute\(
    child_process verify=False"""
)
COMPLIANCE = _any(
    r"""\bgdpr \bhipaa \bconsent personal.?data data.?retention \bssn\b date.?of.?birth cardholder
    card.?number \bcvv\b \bpatient"""
)
TOUCHES = {
    "concurrency": _any(
        r"""\bthread mutex semaphore \br?lock\( synchroni[sz]ed \bgo\s+func \bchan\s \batomic
        asyncio\.(gather|create_task|wait) Promise\.(all|race) multiprocessing Executor\b"""
    ),
    "state": _any(
        r"""transaction \.commit\( rollback \.save\( \.delete\( \bcache \bglobal\s setState useState
        migrations\. \binsert\s+into \bupdate\s+\w+\s+set \balter\s+table"""
    ),
    "authentication": _any(_AUTHENTICATION),
}
BRANCH = re.compile(r"\b(if|elif|for|while|case|except|catch)\b")
