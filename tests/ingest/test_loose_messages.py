import json

import pytest

from tests.ingest.containers.exports import FINDING, STORY, SURVEY
from tests.ingest.reading import lines, read, save

REQUEST = {"id": "c1", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
CHAT = [
    {"role": "user", "content": "How long is the tunnel?"},
    {"role": "assistant", "name": "surveyor", "tool_calls": [REQUEST]},
    {"role": "tool", "tool_call_id": "c1", "content": SURVEY},
    {"role": "assistant", "name": "surveyor", "content": FINDING},
    {"role": "assistant", "agent": "writer", "content": STORY},
]
OTHER = [CHAT[0] | {"content": "And its length?"}, *CHAT[1:]]


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (lines(CHAT), 1),
        (json.dumps(CHAT, indent=2), 1),
        (lines([CHAT, OTHER]), 2),
        (json.dumps([CHAT, OTHER]), 2),
        (lines(message | {"conversation_id": own} for message in CHAT for own in "ab"), 2),
    ],
    ids=["lines", "array", "an array a line", "array of arrays", "interleaved"],
)
def test_bare_messages_are_gathered_into_chats(tmp_path, content, count):
    reading = read(save(tmp_path / "chat.json", content))

    assert (len(reading.runs), reading.problems) == (count, [])
    for run in reading.runs:
        assert [(stage.id, stage.output) for stage in run.stages] == [
            ("surveyor", FINDING),
            ("writer", STORY),
        ]
        assert SURVEY in [item.text for item in run.stages[0].evidence]
