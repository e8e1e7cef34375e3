"""The languages that the graph reads."""

from reviews.context.graph.languages.go import GO
from reviews.context.graph.languages.java import JAVA
from reviews.context.graph.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from reviews.context.graph.languages.python import PYTHON
from reviews.context.graph.languages.syntax import Language

BY_EXTENSION = {
    extension: language
    for language in (PYTHON, JAVASCRIPT, TYPESCRIPT, TSX, GO, JAVA)
    for extension in language.extensions
}


def language_of(path: str) -> Language | None:
    _, dot, extension = path.rpartition(".")
    return BY_EXTENSION.get(extension.lower()) if dot else None
