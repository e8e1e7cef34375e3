"""An ordinary coding-standards page: each bullet is a rule."""

import re
from dataclasses import dataclass, field

from markdown_it.tree import SyntaxTreeNode as Node

from agnus.vocabulary import Category
from rules.values import MAX_TAG
from rules.vault.prose import CODE, LISTS, Notes, is_caption, lines_of, text_of

_TOPICS = {
    Category.SECURITY: "secur|secret|authenticat|authori[sz]|crypto",
    Category.COMPLIANCE: "complian|privacy|licen[cs]|legal|gdpr|hipaa|pci",
    Category.PERFORMANCE: "perform|efficien|caching|scalab",
    Category.TESTING: "test",
    Category.ARCHITECTURE: "architect|design|layer|dependenc",
    Category.LOGIC: "logic|error|exception|correctness|concurren|reliab",
    Category.STYLE: "style|naming|format|comment",
}
_NOT_RULES = re.compile(
    r"(table of )?contents|toc|index|(useful |external |related )?(links|resources)|references"
    r"|see also|further reading|changelog|authors|contributors|acknowledge?ments"
)
_FORBIDS = re.compile(r"(what to |things to )?(don'?ts?|do not|never|avoid|anti-?patterns)")
_NEGATIVE = re.compile(r"\b(don['\u2019]?t|not|never|avoid|forbidden|banned)\b", re.IGNORECASE)
_REASONS = re.compile(r"why|rationale|reasons?|because|(good |bad )?examples?")
_LINK = re.compile(
    r"[*_]{0,2}(?:[\w .]{1,30}: )?(?:!?\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])|\[\[[^\]]*\]\]"
    r"|<?https?://\S+)[*_]{0,2}(?:\.?$| ?[-:(\u2013\u2014])"
)
_ID = re.compile(r"<!-- ?id: ?([^\s>]{1,100}) ?-->", re.IGNORECASE)
_COMMENT = re.compile(r"<!--[^<>]*-->")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")


@dataclass(kw_only=True)
class Item:
    """A bullet that states a rule."""

    words: str
    lead: str  # the words that it takes from above, such as "Never: "
    id: str  # empty unless a comment gives one
    topics: tuple[str, ...]  # the headings above it, outermost first
    title: str  # the page's
    statement_lines: range
    parts: list[range]  # the lines of the list item, and of the examples that follow it
    notes: Notes = field(default_factory=Notes)

    def fields(self) -> dict[str, object]:
        found = {
            "statement": self.lead + self.words,
            "tags": tuple(topic.replace(",", "")[:MAX_TAG] for topic in self.topics),
            **self.notes.fields(),
        }
        for topic in (*reversed(self.topics), self.title):
            for category, signs in _TOPICS.items():
                if re.search(rf"\b({signs})", topic):
                    return found | {"category": category}
        return found


class Page:
    def __init__(self, blocks: list[Node]) -> None:
        self.items: list[Item] = []
        self.only_headings = bool(blocks) and all(node.type == "heading" for node in blocks)
        self._titles = [node for node in blocks if node.tag == "h1"]
        self._title = _plain(text_of(self._titles[0])) if len(self._titles) == 1 else ""
        self._headings: dict[str, str] = {}
        self._open: Item | None = None  # the rule that examples below it belong to
        for before, node, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
            if node.type in LISTS:
                self._list_at_top(node, before)
            elif self._open and _continues(node, after):
                self._open.notes.take(node)
                self._open.parts.append(lines_of(node))
            elif node.type == "heading":
                self._enter(node)
            elif node.type == "paragraph":
                self._open = None

    def _enter(self, heading: Node) -> None:
        self._open = None
        self._headings = {tag: text for tag, text in self._headings.items() if tag < heading.tag}
        if [heading] != self._titles:
            self._headings[heading.tag] = _plain(text_of(heading))

    def _list_at_top(self, node: Node, before: Node | None) -> None:
        topics = tuple(self._headings.values())
        above = text_of(before) if before and before.type in ("paragraph", "heading") else ""
        if any(_NOT_RULES.fullmatch(text) for text in (*topics, _plain(above))):
            return
        if not _REASONS.fullmatch(_plain(above)):
            forbidden = topics and _FORBIDS.fullmatch(topics[-1])
            self._list(node, topics, _lead(above) or ("Avoid: " if forbidden else ""))
        elif self._open:
            self._open.notes.take(node)
            self._open.parts.append(lines_of(node))

    def _list(self, node: Node, topics: tuple[str, ...], lead: str) -> None:
        for item in node.children:
            if not item.children or item.children[0].type != "paragraph":
                continue
            first, *rest = item.children
            named = _ID.search(text_of(first))
            words = _CHECKBOX.sub("", _COMMENT.sub("", text_of(first))).strip()
            if not words or _LINK.match(words):
                self._open = None
            elif not named and _is_group(words, rest):
                for inner in rest:
                    self._list(inner, (*topics, _plain(words)), _lead(words) or lead)
            else:
                self._open = Item(
                    words=words,
                    lead="" if _NEGATIVE.search(words[:12]) else lead,
                    id=named[1] if named else "",
                    topics=topics,
                    title=self._title,
                    statement_lines=lines_of(first),
                    parts=[lines_of(item)],
                )
                self.items.append(self._open)
                for inner in rest:
                    self._open.notes.take(inner)


def _continues(node: Node, after: Node | None) -> bool:
    """Whether a block below a list is an example of its last rule, or the reason for it."""
    if node.type not in ("paragraph", "heading"):
        return node.type in (*CODE, "blockquote")
    text = text_of(node)
    if after and after.type in CODE:
        return node.type == "paragraph" or is_caption(text)
    return bool(_REASONS.fullmatch(_plain(text.partition(":")[0])))


def _is_group(words: str, rest: list[Node]) -> bool:
    """A bullet such as "Naming:" only heads the rules under it."""
    count = len(words.split())
    is_label = count == 1 or (count <= 2 and words.endswith((":", "**")))
    return is_label and bool(rest) and all(node.type in LISTS for node in rest)


def _lead(above: str) -> str:
    """Without the "Never:" above it, a bullet would say the opposite."""
    text = above.strip("*_ ")
    if text.endswith(":") and len(text) < 80 and _NEGATIVE.search(text):
        return f"{text.rstrip(':*_')}: "
    return "Avoid: " if _FORBIDS.fullmatch(_plain(text)) else ""


def _plain(heading: str) -> str:
    """Its words in lower case, without markup or section numbers."""
    words = re.findall(r"[\w+#][\w+#'./-]*", heading[:200].lower().replace("\u2019", "'"))
    return " ".join(word.strip("._") for word in words if not re.fullmatch(r"[\d.]+", word))
