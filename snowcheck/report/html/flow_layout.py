"""Places a flow on a grid: a column for each stage, and a lane for each state or ending."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from snowcheck.model.findings import STATES
from snowcheck.model.text import one_line
from snowcheck.report.html.flow import Flow, Move, Spot
from snowcheck.report.wording import count

WIDTH = 1200
NODE_WIDTH = 56
_MOST_STAGES = 9
_LANE_LABELS = 130
_HEADER = 52
_LANE_PADDING = 16
_SHORTEST_NODE, _TALLEST_NODE = 24, 64
_THINNEST, _THICKEST_UNIT = 1.5, 11
_LETTER_WIDTH = 8
_ENDINGS = ("corrected", "dropped", "unobserved")


class Column(NamedTuple):
    x: float
    name: str
    label: str
    caption: str


class Lane(NamedTuple):
    name: str
    top: float
    height: float


class Node(NamedTuple):
    """`x` and `y` are its centre."""

    x: float
    y: float
    height: float
    lane: str
    errors: int
    title: str


class Ribbon(NamedTuple):
    path: str
    thickness: float
    lane: str
    bypassed: bool
    title: str


class Diagram(NamedTuple):
    height: float
    columns: list[Column]
    lanes: list[Lane]
    nodes: list[Node]
    ribbons: list[Ribbon]
    stages_left_out: int


def diagram(flow: Flow) -> Diagram:
    met = flow.stages_met()
    stages: list[str | None] = [*flow.in_order([stage for stage, _ in met.most_common(_MOST_STAGES)]), None]
    moves = {move: n for move, n in flow.moves.items() if {move.source.stage, move.target.stage} <= {*stages}}
    leaving, arriving = Counter[Spot](), Counter[Spot]()
    for move, errors in moves.items():
        leaving[move.source] += errors
        arriving[move.target] += errors
    spots = [spot for spot in flow.spots if spot.stage in stages]
    loads = {spot: max(flow.spots[spot], leaving[spot], arriving[spot]) for spot in spots}
    unit = min(_THICKEST_UNIT, _TALLEST_NODE / max(loads.values()))
    heights = {spot: max(_SHORTEST_NODE, load * unit) for spot, load in loads.items()}
    lanes = _lanes(heights)
    pitch = (WIDTH - _LANE_LABELS) / len(stages)
    across = {stage: _LANE_LABELS + pitch * (index + 0.5) for index, stage in enumerate(stages)}
    nodes = {
        spot: Node(
            across[spot.stage],
            lanes[spot.lane].top + lanes[spot.lane].height / 2,
            heights[spot],
            spot.lane,
            flow.spots[spot],
            f"{count(flow.spots[spot], 'error')} {_named(spot)}",
        )
        for spot in spots
    }
    starts = _ports(moves, nodes, unit, lambda move: (move.source, move.target))
    ends = _ports(moves, nodes, unit, lambda move: (move.target, move.source))
    ribbons = [
        Ribbon(
            _path(
                (nodes[move.source].x + NODE_WIDTH / 2, starts[move]),
                (nodes[move.target].x - NODE_WIDTH / 2, ends[move]),
                lanes[move.target.lane],
                pitch,
            ),
            max(_THINNEST, errors * unit),
            move.target.lane,
            move.bypassed,
            f"{count(errors, 'error')} {_named(move.source)}, then {_named(move.target)}"
            + ", bypassing the stages between" * move.bypassed,
        )
        for move, errors in sorted(moves.items(), key=lambda counted: -counted[1])
    ]
    columns = [_column(flow, stage, x, pitch) for stage, x in across.items()]
    height = _HEADER + sum(lane.height for lane in lanes.values())
    left_out = max(0, len(met) - _MOST_STAGES)
    return Diagram(height, columns, list(lanes.values()), list(nodes.values()), ribbons, left_out)


def _named(spot: Spot) -> str:
    return f"shipped as {spot.lane}" if spot.stage is None else f"{spot.lane} in {spot.stage}"


def _column(flow: Flow, stage: str | None, x: float, pitch: float) -> Column:
    if stage is None:
        shipped = sum(errors for spot, errors in flow.spots.items() if spot.stage is None)
        return Column(x, "Shipped", "Shipped", f"{shipped:,} of {flow.errors:,}")
    caption = f"{flow.born[stage]:,} born here" if flow.born[stage] else ""
    return Column(x, stage, one_line(stage, int(pitch / _LETTER_WIDTH)), caption)


def _lanes(heights: dict[Spot, float]) -> dict[str, Lane]:
    lanes, top = {}, float(_HEADER)
    for name in (*STATES, *_ENDINGS):
        here = [height for spot, height in heights.items() if spot.lane == name]
        if here or name != "unobserved":
            lanes[name] = Lane(name, top, max(here, default=_SHORTEST_NODE) + _LANE_PADDING)
            top += lanes[name].height
    return lanes


def _ports(
    moves: dict[Move, int], nodes: dict[Spot, Node], unit: float, ends: Callable[[Move], tuple[Spot, Spot]]
) -> dict[Move, float]:
    """Where each ribbon meets its near end: stacked in the order of their far ends, so that few cross."""
    totals = Counter[Spot]()
    for move, errors in moves.items():
        totals[ends(move)[0]] += errors
    stacked, ports = Counter[Spot](), {}
    for move in sorted(moves, key=lambda move: nodes[ends(move)[1]].y):
        near = ends(move)[0]
        ports[move] = nodes[near].y + (stacked[near] + (moves[move] - totals[near]) / 2) * unit
        stacked[near] += moves[move]
    return ports


def _path(start: tuple[float, float], end: tuple[float, float], lane: Lane, pitch: float) -> str:
    (x1, y1), (x2, y2) = start, end
    if 0 < x2 - x1 < pitch:
        return f"M{x1:.1f} {y1:.1f}{_curve(x1, y1, x2, y2)}"
    # Past other columns it runs along the lane's edge, so that it does not seem to enter their nodes.
    bend, edge = (pitch - NODE_WIDTH) * 0.6, lane.top
    if y1 > lane.top + lane.height:
        edge += lane.height
    away, back = _curve(x1, y1, x1 + bend, edge), _curve(x2 - bend, edge, x2, y2)
    return f"M{x1:.1f} {y1:.1f}{away}H{x2 - bend:.1f}{back}"


def _curve(x1: float, y1: float, x2: float, y2: float) -> str:
    middle = (x1 + x2) / 2
    return f"C{middle:.1f} {y1:.1f} {middle:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"
