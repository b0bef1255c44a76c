"""The `evidence` and `input` fields of a native stage, in the shapes that pipelines give them."""

import re
from collections.abc import Iterator
from typing import Any

from snowcheck.config.settings import Settings
from snowcheck.ingest.fields import plain_name
from snowcheck.ingest.prompts import is_cut
from snowcheck.ingest.values import Record, as_name, as_record, as_string, decoded, first
from snowcheck.model.trace import Evidence

_TEXT = ("text", "content", "pagecontent", "result", "output", "response", "snippet", "body", "chunk")
_ID = ("id", "docid", "documentid", "source", "title", "filename", "file", "path", "name")
_URL = ("url", "uri", "link", "href")
_TOOL = ("tool", "toolname")
_ARGUMENTS = ("arguments", "args", "toolinput", "input", "query")
_ABOUT_THE_TEXT = {*_ID, *_URL, *_TOOL, *_ARGUMENTS, "truncated", "score", "rank", "type", "metadata"}
_ADDRESS = re.compile(r"https?://\S+|[\w./-]+\.(?:pdf|html?|md|txt|csv|docx?|xlsx?|json)", re.IGNORECASE)
_MODEL_ROLES = ("assistant", "ai", "model")
_TOOL_ROLES = ("tool", "function")


def truth(value: Any) -> bool:
    return value.strip().lower() in ("true", "yes", "y", "1") if isinstance(value, str) else bool(value)


def sources(value: Any, stage_id: str, settings: Settings) -> list[Evidence]:
    """One for each item. A source that is named but whose text is not there counts as cut."""
    if isinstance(value, str) and isinstance(listed := decoded(value), list):
        # A spreadsheet or Parquet cell holds its list as text.
        value = listed
    items = [item for item in _flat(value) if item is not None and item != ""]
    return [_source(item, f"{stage_id}:{number}", settings) for number, item in enumerate(items, 1)]


def _flat(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    # A list of bare numbers, or of rows that hold some, is one table and not many sources.
    if any(isinstance(item, int | float) for item in value):
        return [as_string(value)]
    rows = [item for item in value if isinstance(item, list)]
    if any(isinstance(cell, int | float) for row in rows for cell in row):
        return [as_string(value)]
    return [inner for item in value for inner in _flat(item)]


def _source(item: Any, default_id: str, settings: Settings) -> Evidence:
    if not isinstance(item, dict):
        text = as_string(item)
        if _ADDRESS.fullmatch(text):
            return Evidence(text, text, url=text if "://" in text else None, truncated=True)
        return Evidence(default_id, text, truncated=is_cut(text, settings))
    keys = {plain_name(key): value for key, value in item.items() if value is not None}
    about = {plain_name(key): value for key, value in as_record(keys.get("metadata")).items()} | keys
    text, missing = _text_of(item, keys)
    tool, arguments = as_name(first(keys, *_TOOL)), first(keys, *_ARGUMENTS)
    url, source = as_name(first(about, *_URL)), as_name(about.get("source"))
    return Evidence(
        id=as_name(first(about, *_ID)) or url or tool or default_id,
        text=text,
        tool=tool,
        arguments=None if arguments is None else as_string(arguments),
        url=url or (source if source and "://" in source else None),
        truncated=missing or truth(keys.get("truncated")) or is_cut(text, settings),
    )


def _text_of(item: Record, keys: Record) -> tuple[str, bool]:
    """The item's text, and whether it is missing. Fields that are not about the text are data too."""
    key = next((key for key in _TEXT if key in keys), None)
    data = {
        name: value
        for name, value in item.items()
        if value is not None and plain_name(name) != key and plain_name(name) not in _ABOUT_THE_TEXT
    }
    if key is None:
        return (as_string(item), False) if data else (as_name(keys.get("title")) or "", True)
    parts = [as_name(keys.get("title")), as_string(keys[key]), as_string(data) if data else None]
    return "\n".join(filter(None, parts)), False


def prompt_parts(value: Any) -> Iterator[tuple[str | None, str]]:
    """What a stage was sent, less any turn of a model: the tool's name for a tool result, and the text."""
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        yield from prompt_parts(value["messages"])
        value = {key: item for key, item in value.items() if key != "messages"}
    if (
        isinstance(value, list)
        and value
        and all(isinstance(item, dict) and "content" in item for item in value)
    ):
        for message in value:
            role = str(first(message, "role", "type")).lower()
            if role not in _MODEL_ROLES:
                tool = (as_name(message.get("name")) or "tool") if role in _TOOL_ROLES else None
                yield tool, content_text(message["content"])
    elif value:
        yield None, as_string(value)


def content_text(content: Any) -> str:
    if not isinstance(content, list):
        return "" if content is None else as_string(content)
    parts = (first(part, "text", "content") if isinstance(part, dict) else part for part in content)
    return "\n".join(filter(None, map(content_text, parts)))
