"""A small history with one bug: a discount that is added to the price."""

from tests.support.repository import GitRepository

START = "def total(prices):\n    return sum(prices)\n"
BUGGY = (
    START + "\n\ndef discounted(price, share):\n    cut = price * share\n    return price + cut\n"
)
FIXED = BUGGY.replace("price + cut", "price - cut")
FIX = "Fix discounts that raised the price"


class Shop(GitRepository):
    def __init__(self, path):
        super().__init__(path)
        self.git("remote", "add", "origin", "git@example.com:team/shop.git")
        self.root = self.commit({"shop.py": START}, "Start")

    def bring_bug(self, files=None):
        return self.commit({"shop.py": BUGGY, **(files or {})}, "Give discounts")

    def fix_bug(self, files=None, message=FIX):
        return self.commit({"shop.py": FIXED, **(files or {})}, message)

    def merge(self, branch, title):
        self.switch("main")
        message = f"Merge pull request #7 from team/{branch}\n\n{title}"
        self.git("merge", "--quiet", "--no-ff", "--message", message, branch)
        return self.git("rev-parse", "HEAD").strip()
