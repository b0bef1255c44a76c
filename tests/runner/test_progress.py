import os
import pty
import time
from contextlib import suppress

from snowcheck.runner import progress
from tests.runner.pipelines import run, runs


def test_quick_work_is_silent(cli, write_jsonl):
    assert cli("audit", write_jsonl(run())).err == ""


def test_a_log_gets_plain_lines_on_standard_error(cli, write_jsonl, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    result = cli("audit", write_jsonl([*run("a"), *run("b")]), "--format", "json", "--no-store")
    assert result.json["summary"]["runs"] == 2
    assert result.err.splitlines()[-3:] == [f"Auditing: {done} of 2 runs" for done in range(3)]


def test_a_terminal_gets_a_bar_and_its_cursor_back(processes, write_jsonl):
    ours, theirs = pty.openpty()
    path = write_jsonl([*run("a-hold"), *runs(7)])
    process = processes.audit(path, "--no-store", stderr=theirs, environment={"TERM": "xterm"})
    os.close(theirs)
    processes.holder()
    time.sleep(progress._QUIET_SECONDS)
    processes.release()
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while chunk := terminal.read(4096):
            shown += chunk
    assert processes.finish(process)[1]["summary"]["runs"] == 8
    assert b"8 of 8 runs" in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l") >= 0
