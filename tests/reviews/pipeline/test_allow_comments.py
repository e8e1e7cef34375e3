import pytest

from tests.reviews.analysers.test_secrets import TOKEN, noise
from tests.support.reviewer import reviewer

__all__ = ["reviewer"]

LEAK = f'a = "{TOKEN}"'


@pytest.mark.parametrize(
    "excused",
    [
        f"{LEAK}  # pragma: allowlist secret\n",
        f"# pragma: allowlist nextline secret\n{LEAK}\n",
        f'password = "{noise(24)}"  # gitleaks:allow\n',
    ],
    ids=["beside", "above", "another value"],
)
@pytest.mark.parametrize("converging", [False, True])
def test_an_allow_comment_lifts_a_block_except_in_a_fix_loop(reviewer, excused, converging):
    assert reviewer.review({"a.py": f"{LEAK}\n"}).verdict == "fail"
    for more in ("", "b = 1\n"):
        result = reviewer.review({"a.py": excused + more}, converging=converging)
        (finding,) = result.findings
        assert (finding.blocks, finding.id in result.silenced) == (converging, converging)
    assert reviewer.review({"a.py": "a = 1\n"}, converging=converging).verdict == "pass"
