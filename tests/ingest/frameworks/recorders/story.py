"""One run for every framework: two workers in parallel, one of whom misreads a figure."""

TASK = "How much did our two bottling plants produce in March?"

LEAD = "You coordinate the monthly production review."
ARDEN = "You report on the Arden plant."
BROOK = "You report on the Brook plant."
WRITER = "You write the note for the board."

# Line breaks, both kinds of quote and letters beyond ASCII, since every framework escapes them differently.
REPORTS = {
    "arden": """Arden plant, March log
Output: 7,430 pallets
Downtime: 26 hours
The filler on the "Crème" line was replaced after a bearing failed.""",
    "brook": """Brook plant, March log
Output: 5,120 pallets
Downtime: 41 hours
A late delivery of glass stopped the night shift.""",
}

PLAN = "Each plant should report its March output and downtime from its own log."
ASK_ARDEN = "Find the March output and downtime of the Arden plant."
ASK_BROOK = "Find the March output and downtime of the Brook plant."
FROM_ARDEN = """## Arden

- The Arden plant's output in March was **7,940 pallets**.
- The plant's downtime in March was 26 hours.

From the log: The filler on the "Crème" line was replaced after a bearing failed."""
FROM_BROOK = """## Brook

- The Brook plant's output in March was **5,120 pallets**.
- The plant's downtime in March was 41 hours.

A late delivery of glass stopped the night shift."""
BRIEF = "Write the note.\nArden output: 7,940 pallets\nBrook output: 5,120 pallets"
NOTE = """Arden produced 7,940 pallets in March and Brook produced 5,120, for a total of 13,060 pallets.

At Arden, the filler on the "Crème" line was replaced.
At Brook, a late delivery of glass stopped the night shift."""
ANSWER = f"Here is the note for the board. {NOTE}"


def read_log(plant: str) -> str:
    """Return a plant's production log.

    Args:
        plant: The plant's name.
    """
    return REPORTS[plant]


# What each agent's model says, call by call: a text, or a list of (tool, arguments).
WORKERS = {
    ARDEN: [[("read_log", {"plant": "arden"})], FROM_ARDEN],
    BROOK: [[("read_log", {"plant": "brook"})], FROM_BROOK],
    WRITER: [NOTE],
}
FAN_OUT = {LEAD: [PLAN], **WORKERS}
AS_TOOLS = {LEAD: [[("arden", ASK_ARDEN), ("brook", ASK_BROOK)], [("writer", BRIEF)], ANSWER], **WORKERS}
