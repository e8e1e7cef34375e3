from feedback.corrections.clusters import Case, clustered
from feedback.models import Correction

LESSONS = [
    [
        ("print(total)", "logger.info(total)"),
        ('print(f"{user} owes {due} for {item}")', 'logger.info("%s %s %s", user, due, item)'),
        ('print("failed", error.code)', 'logger.warning("failed %s", error.code)'),
    ],
    [("if user == None:", "if user is None:"), ("x = a.b == None", "x = a.b is None")],
    [("requests.get(url)", "requests.get(url, timeout=5)"), ("post(a)", "post(a, timeout=30)")],
    [('a = "http://one.test"', 'a = "https://one.test"'), ('go("http://b")', 'go("https://b")')],
    [("a = 1\ndump(a, user.name)", "a = 1"), ("dump(order, 2)\nsave()", "save()")],
]


def test_like_corrections_are_grouped_and_unlike_ones_stay_apart():
    pairs = [pair for lesson in LESSONS for pair in lesson]
    cases = [Case.of(Correction(original_diff=old, corrected_diff=new)) for old, new in pairs]
    groups = [[(c.edit.original, c.edit.corrected) for c in each] for each in clustered(cases)]
    assert groups == LESSONS
