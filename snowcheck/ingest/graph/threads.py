"""Joins model calls into conversations."""

from snowcheck.ingest.conventions.messages import Message
from snowcheck.ingest.conventions.vocabulary import Vocabulary, captured
from snowcheck.ingest.graph.records import Call, Thread

# A conversation that has been silent for this many others of its agent's is taken to be over.
_MOST_OPEN = 200


def threads_of(calls: list[Call], words: Vocabulary) -> list[Thread]:
    threads: list[Thread] = []
    by_name: dict[str, list[Thread]] = {}
    for call in calls:
        candidates = by_name.setdefault(call.name, [])
        echo = _last_reply(call)
        scored = [
            (_continuity(t.calls[-1], call, echo, words), t) for t in candidates[: -_MOST_OPEN - 1 : -1]
        ]
        score, thread = max(scored, key=lambda pair: pair[0], default=(0, None))
        if thread and score:
            thread.calls.append(call)
        else:
            threads.append(Thread([call]))
            candidates.append(threads[-1])
    return threads


def news(call: Call) -> tuple[Message, ...]:
    """The messages that came after the model last spoke."""
    inputs = call.inputs or ()
    spoke = next((at for at in range(len(inputs), 0, -1) if inputs[at - 1].role == "assistant"), 0)
    return inputs[spoke:]


def is_observation(message: Message, words: Vocabulary) -> bool:
    """Whether a message is a tool's result, which some frameworks send in the user's name."""
    return message.role == "tool" or captured(words.observations, message.text) is not None


def _last_reply(call: Call) -> Message | None:
    return next((message for message in reversed(call.inputs or ()) if message.role == "assistant"), None)


def _continuity(before: Call, call: Call, echo: Message | None, words: Vocabulary) -> int:
    """How sure it is that `call` goes on from `before`; 0 if it does not."""
    same_invocation = call.scope is not None and call.scope is before.scope
    if before.failure:
        together = same_invocation or (call.scope is before.scope and call.step.parent is before.step.parent)
        return (
            3 if call.inputs and call.inputs == before.inputs else int(together and not _rivals(before, call))
        )
    requests = before.reply.requests if before.reply else ()
    if any(words.tool_use(request.name) == "handoff" for request in requests):
        return 0
    answered = {message.call_id for message in news(call)}
    if any(request.id in answered for request in requests):
        # Scripted and local models give every request the same id.
        return 4 if same_invocation else 3 if _same_opening(before, call) else 2 * (before.scope is None)
    holds_reply = bool(before.text.strip() and echo and before.text.strip() in echo.text)
    if same_invocation:
        unfinished = any(not one.hosted for one in requests) or before.reply is None or call.implied
        return 2 if holds_reply else int((unfinished or call.inputs is None) and not _rivals(before, call))
    observed = any(is_observation(message, words) for message in news(call))
    return int(
        observed and (holds_reply or bool(requests) or not before.reply) and _same_opening(before, call)
    )


def _rivals(before: Call, call: Call) -> bool:
    """Two calls that ran side by side are two conversations."""
    return (
        not before.failure and call.start < before.end and call.inputs != before.inputs and not call.implied
    )


def _same_opening(before: Call, call: Call) -> bool:
    if before.step is call.step:
        return True
    asked = [next((m.text for m in one.inputs or () if m.role == "user"), None) for one in (before, call)]
    return asked[0] == asked[1]
