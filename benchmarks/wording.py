"""The text of a made-up research pipeline: notes, an analysis in LaTeX, a report and a review.

Every sentence is drawn from alternatives and names its company, so that few repeat between runs
and no cache of sentences flatters a benchmark.
"""

import re
from dataclasses import dataclass
from random import Random

_CHOICE = re.compile(r"<([^<>]*)>")
_SYLLABLES = ("al", "bre", "cor", "dun", "el", "fen", "gar", "hol", "ix", "kel", "lom", "mar", "nor", "os",
              "pel", "quin", "ros", "sil", "tor", "ul", "ven", "wex", "yar", "zen")  # fmt: skip
_TRADES = ("Freight", "Foods", "Marine", "Instruments", "Energy", "Textiles", "Robotics", "Health", "Timber")
# Each with its usual share of revenue.
_METRICS = {
    "operating income": 0.16,
    "net income": 0.09,
    "free cash flow": 0.11,
    "research spending": 0.06,
    "inventory": 0.21,
    "long-term debt": 0.55,
    "interest expense": 0.025,
    "accounts receivable": 0.14,
    "cost of sales": 0.62,
}
_COMMENTS = (
    "<The movement in|The path of|The change in> {metric} <suggests|may indicate|could mean> that {company} "
    "is <putting resilience ahead of expansion|reshaping its cost base|leaning on its established lines>, "
    "<although one year is a short record|which deserves a second look|as demand settles>.",
    "<Lenders|Shareholders|Analysts|Board members> <should watch|will want to follow|may question> how "
    "{company} manages {metric} <if borrowing costs stay high|as contracts come up for renewal|in a weaker "
    "market>, <since there is little slack|because it shapes the room to invest|given the trend so far>.",
    "<Further|Closer|More detailed> <work on|study of|disclosure about> {metric} <would help to show|is "
    "needed to tell|could establish> whether {company} <can sustain this pace|faces a lasting shift|has "
    "merely moved costs between periods> <over the medium term|through the next cycle|without new funding>.",
    "<Competitive pressure|Currency movement|Supplier concentration|Wage inflation|New regulation> "
    "<remains a risk to|could weigh on|may complicate the outlook for> {metric} at {company}, and "
    "<management has few quick remedies|the effect would be felt with a lag|it merits regular review>.",
    "<Taken together|On balance|Seen in context|For planning purposes>, the <record|evidence|pattern> on "
    "{metric} <points to|is consistent with|supports a picture of> <steady|cautious|uneven|disciplined> "
    "<execution|stewardship|capital allocation> at {company} <during the period|in its main markets>.",
)


@dataclass(frozen=True)
class Company:
    name: str
    year: int
    # In millions of dollars, the latest year first.
    figures: dict[str, tuple[int, int, int]]


def company(random: Random) -> Company:
    name = f"{''.join(random.sample(_SYLLABLES, 3)).title()} {random.choice(_TRADES)}"
    revenue = random.randint(2_000, 60_000)
    shares = {"revenue": 1.0} | dict(random.sample(sorted(_METRICS.items()), 3))
    figures = {metric: _history(random, revenue * share) for metric, share in shares.items()}
    return Company(name, random.randint(2015, 2024), figures)


def misread(random: Random, truth: Company) -> Company:
    """The company as a careless researcher has it: one or two figures are off by 15 to 40%."""
    figures = dict(truth.figures)
    for metric in random.sample(sorted(figures), random.randint(1, 2)):
        values = list(figures[metric])
        year = random.randint(0, 1)
        values[year] = round(values[year] * (1 + random.choice((-1, 1)) * random.uniform(0.15, 0.4)))
        figures[metric] = (values[0], values[1], values[2])
    return Company(truth.name, truth.year, figures)


def task(firm: Company) -> str:
    return (
        f"How did {' and '.join(firm.figures)} develop at {firm.name} in fiscal {firm.year}? "
        "Answer from the annual report, and show the working."
    )


def filing(random: Random, firm: Company) -> str:
    years = " | ".join(f"FY{firm.year - back}" for back in range(3))
    rows = (
        f"| {metric.capitalize()} | {' | '.join(f'{value:,}' for value in values)} |"
        for metric, values in firm.figures.items()
    )
    return "\n".join(
        (
            f"# {firm.name}: annual report for fiscal {firm.year}\n",
            f"Selected financial data of {firm.name}, in millions of dollars\n",
            f"| Item | {years} |\n|---|---|---|---|",
            *rows,
            f"\n{firm.name} employed {random.randint(900, 90_000):,} people at the end of {firm.year}, "
            f"and operated {random.randint(12, 400)} sites. {_comments(random, firm, 6)}",
        )
    )


def notes(random: Random, firm: Company) -> str:
    lines = [f"- Subject: {firm.name}, fiscal {firm.year}"]
    for metric, values in firm.figures.items():
        lines.append(f"- {metric.capitalize()}:")
        for back, value in enumerate(values):
            source = _pick(random, "<taken from|as shown in|according to> <the table of|the page of>")
            lines.append(f"  - FY{firm.year - back}: ${value:,} million ({source} selected financial data)")
    lines.append(f"\nThese notes cover {firm.name} for FY{firm.year - 2} to FY{firm.year}.")
    return "\n".join((*lines, _comments(random, firm, 1)))


def analysis(random: Random, firm: Company) -> str:
    now, before = f"FY{firm.year}", f"FY{firm.year - 1}"
    revenue = firm.figures["revenue"][0]
    lines = [f"## Inputs for {firm.name}"]
    for metric, (latest, earlier, _) in firm.figures.items():
        lines.append(f"- **{metric.capitalize()}**: ${latest:,} million in {now}")
        lines.append(f"  - {before}: ${earlier:,} million")
    lines.append("\n## Working")
    for metric, (latest, earlier, _) in firm.figures.items():
        title, change = metric.title(), latest - earlier
        lines += [
            f"\n### {title}\n- **Movement from {before} to {now}**:",
            _display(rf"\text{{{title} Change}} = {latest:,} - {earlier:,} = {change:,} \text{{ million}}"),
            "- **As a rate**:",
            _display(
                rf"\text{{{title} Growth}} = \frac{{{latest:,} - {earlier:,}}}{{{earlier:,}}} \times 100 "
                rf"\approx {100 * change / earlier:.2f}\%"
            ),
        ]
        if metric != "revenue":
            share = f"{latest:,} / {revenue:,} = {latest / revenue:.1%}"
            lines.append(f"- **{title} as a share of revenue**: {share}")
    low = random.randint(2, 9)
    lines += [
        "\n## Reading",
        f"- As a rule of thumb, firms like {firm.name} typically grow by {low}% to {low + 4}% a year.",
        *(f"- {_movement(random, firm, metric)}" for metric in firm.figures),
        f"\n## Cautions\n{_comments(random, firm, 7)}",
    ]
    return "\n".join(lines)


def report(random: Random, firm: Company) -> str:
    revenue = firm.figures["revenue"][0]
    parts = [
        f"# {firm.name} in fiscal {firm.year}",
        f"**Overview**\n{firm.name} closed fiscal {firm.year} with revenue of about "
        f"${revenue / 1000:.1f} billion. {_comments(random, firm, 2)}",
    ]
    for metric, (latest, earlier, _) in firm.figures.items():
        sentences = [_movement(random, firm, metric)]
        if metric != "revenue":
            sentences.append(f"For {firm.name}, {metric} equalled {latest / revenue:.1%} of revenue.")
        parts.append(f"**{metric.title()}**\n{' '.join(sentences)} {_comments(random, firm, 2)}")
        parts.append(f"- FY{firm.year - 1}: ${earlier:,} million\n- FY{firm.year}: ${latest:,} million")
    parts.append(f"**Outlook**\n{_comments(random, firm, 6)}")
    return "\n\n".join(parts)


def review(random: Random, firm: Company, draft: str) -> str:
    lines = ["## Checks made"]
    for number, (metric, (latest, earlier, _)) in enumerate(firm.figures.items(), 1):
        opening = _pick(random, "<I reworked|I traced|I confirmed> the <rate|percentage> for")
        lines.append(
            f"{number}. **{metric.capitalize()}**: {opening} {metric} at {firm.name}: "
            f"({latest:,} - {earlier:,}) / {earlier:,} = {(latest - earlier) / earlier:.2%}. "
            + _pick(random, f"The <draft|text> <presents|explains> {firm.name}'s result <clearly|fairly>.")
        )
    lines += ["\n## Remarks", *(f"- {_comments(random, firm, 2)}" for _ in range(4))]
    return "\n".join((*lines, f"\n## Text for release\n{draft}\n\n**Decision:** Approved."))


def _history(random: Random, latest: float) -> tuple[int, int, int]:
    earlier = latest * random.choice((random.uniform(0.75, 0.95), random.uniform(1.05, 1.2)))
    return round(latest), round(earlier), round(earlier * random.uniform(0.8, 0.97))


def _movement(random: Random, firm: Company, metric: str) -> str:
    latest, earlier, _ = firm.figures[metric]
    verb = "<rose|grew|increased>" if latest > earlier else "<fell|declined|decreased>"
    return _pick(
        random,
        f"<At|For> {firm.name}, {metric} {verb} by {abs(latest - earlier) / earlier:.2%} in FY{firm.year}, "
        f"<reaching|to|ending at> ${latest:,} million.",
    )


def _comments(random: Random, firm: Company, count: int) -> str:
    return " ".join(
        _pick(random, random.choice(_COMMENTS)).format(
            company=firm.name, metric=random.choice(list(firm.figures))
        )
        for _ in range(count)
    )


def _display(formula: str) -> str:
    return f"  \\[\n  {formula}\n  \\]"


def _pick(random: Random, template: str) -> str:
    return _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), template)
