"""Notes, discussions, drafts and emoji on a merge request."""

from operator import attrgetter

from tests.support.github.exchange import Refusal
from tests.support.gitlab import documents
from tests.support.gitlab.accounts import DEVELOPER, MAINTAINER, REPORTER
from tests.support.gitlab.notes import BODY_CAP, Draft, checked, invalid_note
from tests.support.gitlab.refusals import allowed, answered, found, with_id
from tests.support.gitlab.routing import MERGE_REQUEST, page, route
from tests.support.gitlab.versions import SHAS

NOTE = MERGE_REQUEST + "/notes/{note_id}"
DISCUSSION = MERGE_REQUEST + "/discussions/{discussion_id}"
DRAFTS = MERGE_REQUEST + "/draft_notes"


@route("GET", MERGE_REQUEST + "/notes")
def notes(pull, call):
    """The newest first, unless told otherwise. None names its discussion.

    Hidden notes are taken out after paging, so a short or empty page need not be the last.
    """
    order = call.sent.text("order_by", "created_at", among=("created_at", "updated_at"))
    descending = call.sent.text("sort", "desc", among=("asc", "desc")) == "desc"
    listed = page(call, sorted(pull.notes, key=attrgetter(order, "id"), reverse=descending))
    return tuple(documents.note(each) for each in listed if _shown(each.discussion, call))


@route("POST", MERGE_REQUEST + "/notes", status=201)
def create_note(pull, call):
    call.forge.faults.count_note(call.user)
    internal = call.sent.flag("internal") and pull.repository.access(call.user) >= REPORTER
    return documents.note(pull.add_note(call.user, _body(pull, call), internal=internal))


@route("GET", NOTE)
def note(pull, call, identity):
    return documents.note(_note(pull, call, identity))


@route("PUT", NOTE)
@route("PUT", DISCUSSION + "/notes/{note_id}")
def edit_note(pull, call, *names):
    stored = _own_note(pull, call, names[-1])
    pull.edit_note(call.user, stored, _body(pull, call))
    return documents.note(stored)


@route("DELETE", NOTE, status=204)
def delete_note(pull, call, identity):
    pull.delete_note(_own_note(pull, call, identity))


@route("GET", NOTE + "/award_emoji")
def awards(pull, call, identity):
    return pull.repository.reactions.get(_note(pull, call, identity).id, [])


@route("POST", NOTE + "/award_emoji", status=201)
def award(pull, call, identity):
    name = call.sent.text("name", required=True)
    given = [(each["user"]["id"], each["name"]) for each in awards(pull, call, identity)]
    found((call.user.id, name) not in given, "Award Emoji Name has already been taken")
    return pull.repository.react(call.user, int(identity), name)


@route("GET", MERGE_REQUEST + "/discussions")
def discussions(pull, call):
    listed = page(call, pull.discussions)
    return tuple(documents.discussion(each) for each in listed if _shown(each, call))


@route("POST", MERGE_REQUEST + "/discussions", status=201)
def create_discussion(pull, call):
    position = _position(call)
    if position and not pull.can_place(position):
        raise invalid_note("line_code", "can't be blank", "must be a valid line code")
    first = pull.add_note(call.user, _body(pull, call), position=position, threaded=True)
    return documents.discussion(first.discussion)


@route("GET", DISCUSSION)
def discussion(pull, call, identity):
    return documents.discussion(_discussion(pull, call, identity))


@route("PUT", DISCUSSION)
def resolve(pull, call, identity):
    resolved = call.sent.flag("resolved", required=True)
    thread = _discussion(pull, call, identity)
    allowed(_can_resolve(thread, call.user))
    pull.resolve(call.user, thread, resolved)
    return documents.discussion(thread)


@route("POST", DISCUSSION + "/notes", status=201)
def reply(pull, call, identity):
    """A resolved thread stays so."""
    thread = _discussion(pull, call, identity)
    if thread.notes[0].system:
        raise Refusal(400, "400 Bad request - Discussion can not be replied to.")
    return documents.note(pull.add_note(call.user, _body(pull, call), to=thread))


@route("GET", DRAFTS)
def drafts(pull, call):
    """All of the caller's, with no paging."""
    return tuple(documents.draft(pull, each) for each in _drafts(pull, call))


@route("POST", DRAFTS, status=201)
def create_draft(pull, call):
    """A position on no line of the diff is taken. Only the null `line_code` gives it away."""
    draft = Draft(author=call.user, body=call.sent.text("note", "", required=True))
    draft.resolves, position = call.sent.flag("resolve_discussion"), _position(call)
    if identity := call.sent.text("in_reply_to_discussion_id"):
        draft.discussion = _thread_for_draft(pull, call, identity)
    elif position and _is_complete(position):  # or else it starts a thread on no line
        draft.position, draft.placeable = position, pull.can_place(position)
    if draft.resolves and not (draft.discussion and _can_resolve(draft.discussion, call.user)):
        raise Refusal(400, {"base": ["User is not allowed to resolve thread"]})
    if len(draft.body) > BODY_CAP:
        raise Refusal(400, {"note": ["is too long"]})
    pull.drafts.append(draft)
    return documents.draft(pull, draft)


@route("DELETE", DRAFTS + "/{draft_note_id}", status=204)
def delete_draft(pull, call, identity):
    pull.drafts.remove(with_id(_drafts(pull, call), identity))


@route("POST", DRAFTS + "/bulk_publish", status=204)
def publish_drafts(pull, call):
    if mine := _drafts(pull, call):
        pull.drafts = [each for each in pull.drafts if each not in mine]
        pull.publish(call.user, mine, keep=pull.repository.run_quick_actions)


def _shown(thread, call):
    return not thread.internal or thread.pull.repository.access(call.user) >= REPORTER


def _note(pull, call, identity):
    return with_id([each for each in pull.notes if _shown(each.discussion, call)], identity)


def _own_note(pull, call, identity):
    stored = _note(pull, call, identity)
    allowed(stored.author == call.user or pull.repository.access(call.user) >= MAINTAINER)
    allowed(not stored.system)
    return stored


def _discussion(pull, call, identity):
    shown = [each for each in pull.discussions if _shown(each, call)]
    return with_id(shown, identity, "Discussion")


def _can_resolve(thread, user):
    concerned = user in (thread.pull.author, thread.notes[0].author)
    return thread.threaded and (concerned or thread.pull.repository.access(user) >= DEVELOPER)


def _drafts(pull, call):
    return [each for each in pull.drafts if each.author == call.user]


def _thread_for_draft(pull, call, identity):
    thread = next((each for each in pull.discussions if each.id == identity), None)
    if not thread or thread.notes[0].system:
        raise Refusal(400, {"base": ["Thread to reply to cannot be found"]})
    if any(each.discussion is thread for each in _drafts(pull, call)):
        raise Refusal(400, {"author_id": ["has already been taken"]})
    return thread


def _body(pull, call):
    """One that has only quick actions makes no note."""
    text = checked(call.sent.text("body", required=True))
    if not (kept := pull.repository.run_quick_actions(text)):
        raise answered(202, {"commands_changes": {}, "summary": ["Commands applied"]})
    return kept


def _position(call):
    if (sent := call.sent.nested("position")) is None:
        return None
    kind = sent.text("position_type", required=True, among=("text", "image", "file"))
    return (
        {name: sent.text(name, required=True) for name in SHAS}
        | {name: sent.text(name) for name in ("old_path", "new_path")}
        | {name: sent.number(name) for name in ("old_line", "new_line")}
        | {"position_type": kind, "line_range": sent.nested("line_range")}
    )


def _is_complete(position):
    on_a_line = position["old_line"] or position["new_line"] or position["position_type"] != "text"
    in_a_file = position["old_path"] or position["new_path"]
    return on_a_line and in_a_file and all(position[name] for name in SHAS)
