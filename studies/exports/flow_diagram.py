"""The participant flow as a figure. Its text stays text, so that it can be edited for a paper."""

from html import escape

from .participant_flow import FlowStage, ParticipantFlow

# In pixels.
LINE_HEIGHT = 18
BASELINE = 13
PADDING = 11
GAP = 22
ARROW_TIP = 6
CHARACTER_WIDTH = 7.4
FEWEST_CHARACTERS = 28

INK = "#1a222a"
MAIN_COLOURS = 'fill="#e0f1f4" stroke="#14606e"'
ASIDE_COLOURS = 'fill="#ffffff" stroke="#7c8894"'
TIP_MARKER = (
    '<marker id="tip" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">'
    '<path d="M0 0L8 4L0 8z"/></marker>'
)


class Drawing:
    """Boxes of one width, and the arrows between them."""

    def __init__(self, box_width: float) -> None:
        self.box_width = box_width
        self.elements: list[str] = []
        self.right = 0.0
        self.bottom = 0.0

    def add_box(self, x: float, y: float, lines: list[str], aside: bool = False) -> float:
        """Centred on `x`, from `y` down, with its first line in bold. Returns its lower edge."""
        left = x - self.box_width / 2
        height = len(lines) * LINE_HEIGHT + 2 * PADDING
        if aside:
            colours = ASIDE_COLOURS
            alignment = f'x="{left + PADDING:g}"'
        else:
            colours = MAIN_COLOURS
            alignment = f'x="{x:g}" text-anchor="middle"'
        size = f'width="{self.box_width:g}" height="{height}"'
        self.elements.append(f'<rect x="{left:g}" y="{y:g}" {size} rx="5" {colours}/>')

        weight = "bold"
        for number, line in enumerate(lines):
            baseline = y + PADDING + BASELINE + number * LINE_HEIGHT
            self.elements.append(f'<text {alignment} y="{baseline:g}" font-weight="{weight}">{escape(line)}</text>')
            weight = "normal"
        self.right = max(self.right, left + self.box_width)
        self.bottom = max(self.bottom, y + height)
        return y + height

    def add_arrow(self, path: str) -> None:
        self.elements.append(f'<path d="{path}" fill="none" stroke="{INK}" marker-end="url(#tip)"/>')

    def add_way_down(self, x: float, y: float, heading: str, stage: FlowStage) -> float:
        """The arrow down from a box, with those who leave at its side. Returns where the next box begins."""
        end = y + GAP + ARROW_TIP
        if stage.lost:
            top = y + GAP / 2
            bottom = self.add_box(x + self.box_width / 2 + 2 * GAP, top, _losses(heading, stage), aside=True)
            self.add_arrow(f"M{x:g} {(top + bottom) / 2:g}h{2 * GAP}")
            end = bottom + GAP / 2 + ARROW_TIP
        self.add_arrow(f"M{x:g} {y:g}V{end:g}")
        return end


def flow_svg(flow: ParticipantFlow, marks: str = "") -> str:
    """`marks` is a line above the figure, such as "Simulated"."""
    drawing = Drawing(_box_width(flow))
    y = float(PADDING)
    if marks:
        style = 'font-weight="bold" fill="#a82618"'
        drawing.elements.append(f'<text x="{PADDING}" y="{PADDING + BASELINE}" {style}>{escape(marks)}</text>')
        y += 2 * LINE_HEIGHT
    _draw_flow(drawing, flow, y)

    width = drawing.right + PADDING
    height = drawing.bottom + PADDING
    summary = "; ".join(_with_count(reason or stage, count) for stage, reason, count in flow.rows())
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}" role="img">',
        f"<title>Participant flow</title><desc>{escape(summary)}</desc>",
        TIP_MARKER,
        *drawing.elements,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def _box_width(flow: ParticipantFlow) -> int:
    lines = [_with_count(arm.label, arm.count) for arm in flow.arms]
    for stage in (*flow.stages, *flow.arms):
        lines += _losses("Not analysed", stage)
    characters = max(FEWEST_CHARACTERS, *map(len, lines))
    return round(characters * CHARACTER_WIDTH) + 2 * PADDING


def _draw_flow(drawing: Drawing, flow: ParticipantFlow, y: float) -> None:
    first_column = PADDING + drawing.box_width / 2
    columns = [first_column + (drawing.box_width + GAP) * number for number in range(len(flow.arms))]
    x = (columns[0] + columns[-1]) / 2

    invited, consented, allocated = flow.stages
    for stage, heading in ((invited, "No consent"), (consented, "Not allocated")):
        y = drawing.add_box(x, y, [_with_count(stage.label, stage.count)])
        y = drawing.add_way_down(x, y, heading, stage)
    y = drawing.add_box(x, y, [_with_count(allocated.label, allocated.count)])

    if len(flow.arms) == 1:
        everyone = FlowStage("", allocated.count, allocated.lost + flow.arms[0].lost)
        y = drawing.add_way_down(x, y, "Not analysed", everyone)
        drawing.add_box(x, y, [_with_count("Analysed", everyone.kept)])
        return
    if allocated.lost:
        y = drawing.add_way_down(x, y, "Arm not on record", allocated)
    most_lines = max(len(arm.lost) for arm in flow.arms) + 1
    for column, arm in zip(columns, flow.arms, strict=True):
        drawing.add_arrow(f"M{x:g} {y:g}v{GAP}H{column:g}v{GAP}")
        _draw_arm(drawing, arm, column, y + 2 * GAP, most_lines)


def _draw_arm(drawing: Drawing, arm: FlowStage, x: float, y: float, loss_lines: int) -> None:
    y = drawing.add_box(x, y, [_with_count(arm.label, arm.count)])
    losses = _losses("Not analysed", arm)
    losses += [""] * (loss_lines - len(losses))  # So that the arms' boxes stay level.
    drawing.add_arrow(f"M{x:g} {y:g}v{GAP}")
    y = drawing.add_box(x, y + GAP, losses, aside=True)
    drawing.add_arrow(f"M{x:g} {y:g}v{GAP}")
    drawing.add_box(x, y + GAP, [_with_count("Analysed", arm.kept)])


def _with_count(label: str, count: int) -> str:
    return f"{label} (n = {count:,})"


def _losses(heading: str, stage: FlowStage) -> list[str]:
    lines = [_with_count(heading, stage.lost.total())]
    for reason, count in stage.lost.most_common():
        lines.append(f"• {_with_count(reason, count)}")
    return lines
