"""Native records to stages and runs."""

import re
from collections import Counter
from typing import Any, cast, get_args

from msgspec.structs import replace

from snowcheck.config.settings import Settings, best_match
from snowcheck.ingest.fields import native_fields
from snowcheck.ingest.limits import BadInput
from snowcheck.ingest.native_evidence import prompt_parts, sources, truth
from snowcheck.ingest.prompts import is_cut, is_model_word, residue
from snowcheck.ingest.times import moment
from snowcheck.ingest.values import Record, as_name, as_string, decoded
from snowcheck.model.trace import Evidence, FailedCall, FailureCause, Gap, GateAction, Location, Run, Stage

_FAILURES: dict[FailureCause, re.Pattern[str]] = {
    "rate_limit": re.compile(r"\b429\b|rate.?limit|too many requests|quota|throttl", re.IGNORECASE),
    "not_found": re.compile(r"\b404\b|not.?found|does not exist|decommissioned", re.IGNORECASE),
    "outage": re.compile(
        r"\b5\d\d\b|timed?.?out|overloaded|unavailable|connection|server.?error", re.IGNORECASE
    ),
}
_NO_OUTPUT = Gap("output", "the stage's `output` is null", "Record what the stage answered in `output`.")
# A shorter output may well be a sentence that a real source holds too.
_LONG_OUTPUT = 200


class UnknownUpstream(BadInput):
    """The stage names an upstream stage that the run does not have yet."""


class RunBuilder:
    """Builds one run from its records, in order. A record that is refused changes nothing."""

    def __init__(self, run_id: str, settings: Settings) -> None:
        self._run_id = run_id
        self._settings = settings
        self._stages: list[Stage] = []
        self._turns: Counter[str] = Counter()
        # A stage's id, by its id and by the name of its latest turn, as recorded and as renamed.
        self._ids: dict[str, str] = {}
        self._pipeline: str | None = None
        self._tags: dict[str, None] = {}
        self._task: str | None = None

    def add(self, record: Record, location: Location | None = None) -> Stage:
        """Append the stage that a native or home-made record describes. Raises BadInput."""
        return self.add_fields(native_fields(record, self._settings.input.fields), location)

    def add_fields(self, fields: Record, location: Location | None, gaps: tuple[Gap, ...] = ()) -> Stage:
        """The same, for a record that is already under the native names."""
        recorded = required_name(fields, "stage")
        if "output" not in fields and not fields.get("error"):
            raise missing("output")
        name = self._setting(self._settings.input.stage_names, recorded) or recorded
        stage_id, upstream, gate = self._next_id(name), self._upstream(fields), _gate(fields.get("gate"))
        output = None if fields.get("output") is None else as_string(fields["output"])
        model, requested = as_name(fields.get("model")), as_name(fields.get("requested_model"))
        roles = self._settings.input.roles
        role = self._setting(roles, name) or self._setting(roles, recorded) or as_name(fields.get("role"))
        found = sources(fields.get("evidence"), stage_id, self._settings)
        evidence = [*self._task_prompt(fields, upstream), *found, *self._prompts(fields, stage_id)]
        stage = Stage(
            id=stage_id,
            name=name,
            output=output,
            upstream=upstream,
            evidence=tuple(item for item in evidence if not self._is_model_word(item)),
            searched=not found and fields.get("evidence") in ([], "[]"),
            gaps=(*gaps, _NO_OUTPUT) if output is None else gaps,
            model=model,
            requested_model=requested,
            failed_calls=_failed_calls(fields.get("error"), requested or model),
            role=role and role.lower(),
            final=truth(fields.get("final")),
            time=moment(fields.get("time")),
            gate=gate,
            location=location,
        )
        self._stages.append(stage)
        self._turns[name] += 1
        self._ids |= {stage_id: stage_id, name: stage_id, recorded: stage_id}
        self._pipeline = self._pipeline or as_name(fields.get("pipeline"))
        self._tags |= dict.fromkeys(_tags(fields.get("tags")))
        return stage

    def run(self) -> Run:
        return Run(self._run_id, tuple(self._stages), self._pipeline or "default", tuple(self._tags))

    def knows(self, name: str) -> bool:
        return name in self._ids

    def _setting(self, table: dict[str, str], name: str) -> str | None:
        return table.get(best_match(name, list(table)) or "") if table else None

    def _next_id(self, name: str) -> str:
        turn = self._turns[name] + 1
        # Only a stage that is itself called "writer#2" can have taken the id.
        while (stage_id := name if turn == 1 else f"{name}#{turn}") in self._ids.values():
            turn += 1
        return stage_id

    def _upstream(self, fields: Record) -> tuple[str, ...]:
        if "upstream" not in fields:
            return (self._stages[-1].id,) if self._stages else ()
        names = upstream_names(fields)
        for name in names:
            if name not in self._ids:
                raise UnknownUpstream(
                    f"`upstream` names {name[:80]!r}, but run {self._run_id[:80]!r} has no earlier stage "
                    "of that name. Correct the name, or record that stage."
                )
        return tuple(dict.fromkeys(self._ids[name] for name in names))

    def _outputs(self) -> list[str]:
        return [stage.output for stage in self._stages if stage.output]

    def _task_prompt(self, fields: Record, upstream: tuple[str, ...]) -> list[Evidence]:
        task = as_string(fields.get("task") or "")
        if task and task != self._task:
            # A later stage's task may have been written by the stage before it.
            text = residue(task, self._outputs())
            self._task = self._task or task
        else:
            text = "" if upstream else self._task or ""
        return [Evidence("task", text, "prompt", truncated=is_cut(text, self._settings))] if text else []

    def _prompts(self, fields: Record, stage_id: str) -> list[Evidence]:
        prompts = []
        for tool, sent in prompt_parts(fields.get("input")):
            cut = is_cut(sent, self._settings)
            if tool:
                prompts.append(Evidence(tool, sent, tool=tool, truncated=cut))
            elif sent != self._task and (text := residue(sent, self._outputs())).strip():
                prompts.append(Evidence(f"{stage_id}:input", text, "prompt", truncated=cut))
        return prompts

    def _is_model_word(self, item: Evidence) -> bool:
        """A handoff, an agent called as a tool, or an earlier stage's output handed on as context."""
        if item.kind == "prompt":
            return False
        if item.tool and is_model_word(item.tool, self._settings):
            return True
        text = item.text.strip()
        named = item.tool in self._ids or item.id in self._ids
        if named or len(text) >= _LONG_OUTPUT:
            return any(text == output.strip() for output in self._outputs())
        return False


def missing(field: str) -> BadInput:
    return BadInput(
        f"the record has no `{field}`. Add it, or name the field that holds it in snowcheck.toml: "
        f'[input.fields] {field} = "NAME".'
    )


def required_name(fields: Record, field: str) -> str:
    value = fields.get(field)
    if name := as_name(value.get("name", value.get("id")) if isinstance(value, dict) else value):
        return name
    if isinstance(value, dict | list | bool):
        raise BadInput(f"`{field}` is {as_string(value)[:60]}. Make it text or a number.")
    raise missing(field)


def upstream_names(fields: Record) -> list[str]:
    value = decoded(fields.get("upstream"))
    items = value if isinstance(value, list) else [value]
    return [name for item in items if (name := as_string(item) if isinstance(item, dict) else as_name(item))]


def _gate(value: Any) -> GateAction | None:
    return cast(GateAction, value) if value in get_args(GateAction) else None


def _tags(value: Any) -> list[str]:
    value = decoded(value)
    if isinstance(value, dict):
        return [f"{key}={as_string(item)}" for key, item in value.items() if item is not None]
    return [tag for item in (value if isinstance(value, list) else [value]) if (tag := as_name(item))]


def _failed_calls(error: Any, model: str | None) -> tuple[FailedCall, ...]:
    calls = []
    for item in error if isinstance(error, list) else [error]:
        if item:
            message = as_string(item)
            cause = next((cause for cause, signs in _FAILURES.items() if signs.search(message)), None)
            call = FailedCall(model, cause or "other", message)
            calls.append(
                replace(call, model=as_name(item.get("model")) or model) if isinstance(item, dict) else call
            )
    return tuple(calls)
