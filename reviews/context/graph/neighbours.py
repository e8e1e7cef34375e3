"""Functions elsewhere in the repository that resemble the changed ones."""

from collections.abc import Sequence

from django.db import connection
from pgvector import Vector as PgVector

from agnus.gateway import Embedder, Vector
from reviews.context.graph.edits import Edit
from reviews.context.graph.excerpts import definition_snippet
from reviews.context.graph.indexed import IndexedCodebase
from reviews.context.graph.outline import Definition
from reviews.context.graph.vectors import is_worth_embedding, text_to_embed
from reviews.core.request import Snippet, SnippetKind
from reviews.models import SymbolVector

MAX_QUERIES = MAX_NEIGHBOURS = 3
MAX_EMBEDDED = 1
MIN_COSINE = 0.75
MAX_LINES = 30

# Exact: an approximate index would choose its candidates before it knew which are in the head.
_NEAREST = """
    SELECT file_id, line, -LEAST({distances}) AS cosine FROM reviews_symbolvector
    WHERE file_id = ANY(%s::bigint[]) AND model = %s ORDER BY cosine DESC LIMIT %s
"""


def neighbours_of(
    edits: Sequence[Edit], code: IndexedCodebase, embedder: Embedder
) -> list[Snippet]:
    functions = [
        (edit.symbol.path, function)
        for edit in edits
        if (function := code.outline(edit.symbol.path).defined.get(edit.symbol.name))
        and is_worth_embedding(function)
    ][:MAX_QUERIES]
    if not (functions and embedder.enabled and (queries := _queries(functions, code, embedder))):
        return []
    untouched = ((path, key) for path, key in code.keys.items() if path not in code.changed)
    paths = {code.ids[key]: path for path, key in untouched if key in code.ids}
    # Vectors have unit length, so `<#>` gives minus the cosine.
    statement = _NEAREST.format(distances=", ".join(["vector <#> %s::vector"] * len(queries)))
    written = [PgVector(query).to_text() for query in queries]
    with connection.cursor() as cursor:
        cursor.execute(statement, [*written, list(paths), embedder.name, MAX_NEIGHBOURS])
        nearest = [(paths[pk], line) for pk, line, cosine in cursor if cosine >= MIN_COSINE]
    return [
        definition_snippet(
            code,
            path,
            code.outline(path).enclosing(line)[0],
            SnippetKind.NEIGHBOUR,
            about="resembles a changed function",
            max_lines=MAX_LINES,
        )
        for path, line in nearest
    ]


def _queries(
    functions: Sequence[tuple[str, Definition]], code: IndexedCodebase, embedder: Embedder
) -> list[Vector]:
    """Embedding is the dearest step of a review, so an edited function keeps its old vector."""
    vectors = SymbolVector.objects.filter(file__repository=code.repository, model=embedder.name)
    files = {file.path: file for file in code.change.diff.files}
    places = [code.place_before(files[path], function.name) for path, function in functions]
    rows = vectors.filter(file__in=[place[0] for place in places if place])
    rows = rows.filter(line__in=[place[1] for place in places if place])
    stored = {(row.file_id, row.line): list(row.vector) for row in rows}
    new = [each for each, place in zip(functions, places, strict=True) if place not in stored]
    queries = [stored[place] for place in places if place in stored]
    if new and (stored or vectors.exists()):
        texts = [text_to_embed(code.lines(path), each) for path, each in new[:MAX_EMBEDDED]]
        queries += embedder.embed(texts)
    return queries
