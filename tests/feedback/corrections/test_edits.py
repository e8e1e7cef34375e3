import secrets

import pytest

from agnus.errors import BadInput, TooLarge
from feedback.corrections.edits import Edit
from feedback.corrections.intake import submit_correction
from feedback.corrections.other_fixes import MAX_CODE_CHARACTERS
from tests.support.repository import diff_between

CODE = ("print(total)", "logger.info(total)")
UNIFIED = [diff_between({}, {"app.py": f"{code}\n"}) for code in CODE]
FORMS = {
    "plain": CODE,
    "unified": UNIFIED,
    "crlf and bom": ["\ufeff" + diff.replace("\n", "\r\n") for diff in UNIFIED],
    "wrong counts": [diff.replace("+1 @@", "+1,9 @@") for diff in UNIFIED],
    "bare hunks": [f"@@ -1 +1 @@\n-pass\n+{code}\n" for code in CODE],
    "halves of a hunk": [f"-{CODE[0]}\n", f"+{CODE[1]}\n"],
    "one on top of the other": [UNIFIED[0], f"-{CODE[0]}\n+{CODE[1]}"],
}


def send(original, corrected, **more):
    return submit_correction(original_diff=original, corrected_diff=corrected, sent_by="h", **more)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_correction(db, form):
    sent = send(*FORMS[form], file_paths=["src\\app.py"])
    assert Edit.between(sent.original_diff, sent.corrected_diff) == Edit(*CODE)
    assert send(*CODE, file_paths=["src/app.py"]) == sent


def test_a_yaml_list_is_no_diff():
    assert Edit.between("- a\n- b", "- a\n- c") == Edit("- a\n- b", "- a\n- c")


def test_a_diff_names_its_own_files(db):
    assert send(*UNIFIED).file_paths == ["app.py"]


def test_secrets_are_not_stored(db):
    token = "ghp_" + secrets.token_hex(18)
    sent = send(f'+token = "{token}"', "+token = load()", context=f"It leaked {token}")
    assert token not in sent.original_diff + sent.context
    assert "token = " in sent.original_diff


def test_nothing_or_too_much_is_refused(db):
    with pytest.raises(BadInput, match="nothing was corrected"):
        send("a = 1\r\n", "a = 1\n")
    with pytest.raises(TooLarge):
        send("a" * (MAX_CODE_CHARACTERS + 1), "b")
