"""One run for every framework: two workers in parallel, one of whom misreads a figure."""

TASK = "How much did our two bottling plants produce in March?"

LEAD = "You coordinate the monthly production review."
ARDEN = "You report on the Arden plant."
BROOK = "You report on the Brook plant."
WRITER = "You write the note for the board."

REPORTS = {
    "arden": "Arden plant, March log. Output: 7,430 pallets. Downtime: 26 hours. Staff on site: 118.",
    "brook": "Brook plant, March log. Output: 5,120 pallets. Downtime: 41 hours. Staff on site: 93.",
}

PLAN = "Each plant should report its March output and downtime from its own log."
ASK_ARDEN = "Find the March output and downtime of the Arden plant."
ASK_BROOK = "Find the March output and downtime of the Brook plant."
FROM_ARDEN = "The Arden plant's output in March was 7,940 pallets, with 26 hours of downtime."
FROM_BROOK = "The Brook plant's output in March was 5,120 pallets, with 41 hours of downtime."
BRIEF = "Write the note. Arden output: 7,940 pallets. Brook output: 5,120 pallets."
NOTE = "Arden produced 7,940 pallets in March and Brook produced 5,120, for a total of 13,060 pallets."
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
