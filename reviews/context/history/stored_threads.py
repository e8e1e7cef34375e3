"""Earlier review threads on the changed modules, with what came of them."""

from agnus.models import Repository
from agnus.vocabulary import DataTag
from reviews.context.history.scope import Scope
from reviews.core.request import Snippet, SnippetKind
from reviews.models import ReviewThread

MAX_THREADS = 500


def threads_in_scope(repository: Repository, scope: Scope) -> list[tuple[int, Snippet]]:
    threads = [
        each for each in repository.threads.all()[:MAX_THREADS] if scope.closeness(each.path)
    ]
    reviews = repository.reviews.filter(pull__number__in={each.pr_number for each in threads})
    tagged = list(reviews.exclude(data_tags=[]).values_list("pull__number", "data_tags"))
    return [
        (
            scope.closeness(thread.path),
            Snippet(
                kind=SnippetKind.REVIEW_THREAD,
                source=f"#{thread.pr_number} on {thread.path}",
                path=thread.path,
                about=_outcome(thread),
                text="\n".join(
                    [thread.remark, *(f"Reply: {each['text']}" for each in thread.replies)]
                ),
                tags=frozenset(
                    DataTag(tag) for n, tags in tagged if n == thread.pr_number for tag in tags
                ),
            ),
        )
        for thread in threads
    ]


def _outcome(thread: ReviewThread) -> str:
    facts = {
        "the thread was resolved": thread.resolved,
        "the code was changed afterwards": thread.outdated,
        "the pull request was merged": thread.merged,
        "the pull request was not merged": not thread.merged,
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)
