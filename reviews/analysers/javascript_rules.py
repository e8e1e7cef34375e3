"""The `deno lint` rules that are on: those that find bugs, not those that express taste."""

from agnus.vocabulary import Category, Severity
from reviews.analysers.violations import SYNTAX_ERROR

UNDEFINED = "no-undef"

# A branch that is never taken may be a mere leftover. These block on the strict scale alone.
_LATENT = "no-dupe-else-if no-duplicate-case"

# `eval` and `debugger` are left to the built-in patterns, or each would get two comments.
_GROUPS = {
    # The code throws, or cannot do what it says.
    (Severity.ERROR, Category.LOGIC): f"""
        {SYNTAX_ERROR} for-direction no-const-assign
        no-import-assign no-new-symbol no-obj-calls no-this-before-super no-unsafe-negation
        use-isnan
    """,
    # Usually a mistake, but working code can look like this.
    (Severity.WARNING, Category.LOGIC): f"""
        {_LATENT}
        {UNDEFINED} constructor-super getter-return jsx-no-duplicate-props no-async-promise-executor
        no-class-assign no-compare-neg-zero no-dupe-args no-dupe-class-members
        no-dupe-keys no-empty-character-class no-invalid-regexp no-self-assign no-setter-return
        no-unreachable no-unsafe-finally no-non-null-asserted-optional-chain
    """,
}
GRADES = {code: grade for grade, codes in _GROUPS.items() for code in codes.split()}
RULES = [code for code in GRADES if code != SYNTAX_ERROR]


def grade(code: str, *, strict: bool) -> tuple[Severity, Category]:
    return (Severity.ERROR, Category.LOGIC) if strict and code in _LATENT.split() else GRADES[code]
