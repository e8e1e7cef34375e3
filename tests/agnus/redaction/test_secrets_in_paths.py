import pytest

from agnus.diffs import format_diff
from agnus.redaction.secrets import is_masked_path, mask_patch, mask_path, with_paths_masked
from reviews.analysers.secrets.scan import scan_secrets
from tests.reviews.analysers.test_secrets import TOKEN, TOKENS, noise
from tests.support.cards import CARD
from tests.support.pull import BUGGY, PROJECT
from tests.support.repository import change_between, diff_between

HASHED = f"static/app.{noise(32, '0123456789abcdef')}.js"


@pytest.mark.parametrize("name", ["{}.txt", "old_{}_v2.txt", "a.{}/b.py"])
@pytest.mark.parametrize("secret", [TOKEN, TOKENS[2], TOKENS[-4], CARD], ids=range(4))
def test_a_masked_path_is_reported_and_still_opens(name, secret):
    change = with_paths_masked(change_between({}, {name.format(secret): "text\n"}))
    scan = scan_secrets(change)
    (path,) = scan.change.after.paths()
    assert secret[-12:] not in format_diff(scan.change.diff) + path + repr(scan.findings)
    assert (is_masked_path(path), mask_path(path), scan.mask(path)) == (True, path, path)
    assert scan.change.after.read(path) == "text\n"
    assert [(each.file, each.blocks) for each in scan.findings] == [(path, secret != CARD)]


def test_a_token_in_an_old_path_is_masked_but_not_reported():
    old = {f"{TOKEN}/a.py": "a = 1\n"}
    scan = scan_secrets(change_between(old, {f"{TOKEN}/a.py": "a = 2\n", f"{TOKEN}/b.py": "b\n"}))
    assert scan.findings == ()
    assert scan.change.before.read(scan.change.diff.files[0].old_path) == "a = 1\n"


def test_a_hash_in_a_name_stays_even_in_a_tools_answer():
    scan = scan_secrets(change_between({}, {HASHED: "a\n"}))
    assert (scan.change.diff.files[0].path, scan.mask(HASHED)) == (HASHED, HASHED)


def test_each_file_of_a_patch_is_masked_as_its_kind():
    masked = mask_patch(diff_between({}, {".env": "A=b c\n", HASHED: "A=b\n", TOKEN: "a\n"}))
    assert [each in masked for each in ("+A=[secret]", "+A=b\n", HASHED, TOKEN)] == [1, 1, 1, 0]


def test_a_base_branch_with_a_token_in_its_name_is_reviewed_and_not_stored(service):
    clone = service.repository.clone(service.github.maintainer)
    clone.branch(f"release-{TOKEN}")
    clone.commit({**PROJECT, "notes.txt": "a\n"})
    clone.push()
    service.reviewed_pull(BUGGY, base=f"release-{TOKEN}")
    (review,) = service.reviews
    assert (review.status, is_masked_path(review.base_ref)) == ("done", True)
