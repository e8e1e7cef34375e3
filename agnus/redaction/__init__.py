"""Recognising regulated data in text, and replacing it by tokens. Free of Django."""

from agnus.redaction.cards import CARD_TOKEN, find_cards, hide_cards
from agnus.redaction.tags import tags_in
from agnus.redaction.tokeniser import Tokeniser

__all__ = ["CARD_TOKEN", "Tokeniser", "find_cards", "hide_cards", "tags_in"]
