"""The participant flow as a figure. Its text stays text, so that it can be edited for a paper."""

from html import escape

from .participant_flow import Flow, Stage

LINE, PAD, GAP, CHARACTER = 18, 11, 22, 7.4
INK = "#1a222a"


class Drawing:
    def __init__(self, width: float) -> None:
        self.width = width
        self.parts: list[str] = []
        self.right = self.bottom = 0.0

    def box(self, x: float, y: float, lines: list[str], aside: bool = False) -> float:
        """Centred on `x`, from `y` down. Returns its lower edge."""
        left, height = x - self.width / 2, len(lines) * LINE + 2 * PAD
        colours = 'fill="#ffffff" stroke="#7c8894"' if aside else 'fill="#e0f1f4" stroke="#14606e"'
        self.parts.append(f'<rect x="{left:g}" y="{y:g}" width="{self.width:g}" height="{height}" rx="5" {colours}/>')
        for number, line in enumerate(lines):
            place = f'x="{left + PAD:g}"' if aside else f'x="{x:g}" text-anchor="middle"'
            weight = "normal" if number else "bold"
            self.parts.append(
                f'<text {place} y="{y + PAD + 13 + number * LINE:g}" font-weight="{weight}">{escape(line)}</text>'
            )
        self.right, self.bottom = max(self.right, left + self.width), max(self.bottom, y + height)
        return y + height

    def arrow(self, path: str) -> None:
        self.parts.append(f'<path d="{path}" fill="none" stroke="{INK}" marker-end="url(#tip)"/>')

    def lose(self, x: float, y: float, heading: str, stage: Stage) -> float:
        """The way down from a box, with those who leave at its side. Returns where the next box begins."""
        end = y + GAP + 6
        if stage.lost:
            bottom = self.box(x + self.width / 2 + 2 * GAP, y + GAP / 2, _losses(heading, stage), aside=True)
            self.arrow(f"M{x:g} {(y + GAP / 2 + bottom) / 2:g}h{2 * GAP}")
            end = bottom + GAP / 2 + 6
        self.arrow(f"M{x:g} {y:g}V{end:g}")
        return end


def flow_svg(flow: Flow, marks: str = "") -> str:
    """`marks` is a line above the figure, such as "Simulated"."""
    labels = [_count(arm.label, arm.count) for arm in flow.arms]
    reasons = [line for stage in (*flow.stages, *flow.arms) for line in _losses("Not analysed", stage)]
    drawing = Drawing(round(max(28, *map(len, labels + reasons)) * CHARACTER) + 2 * PAD)
    columns = [PAD + drawing.width / 2 + (drawing.width + GAP) * number for number in range(len(flow.arms))]
    x, y = (columns[0] + columns[-1]) / 2, float(PAD + 2 * LINE * bool(marks))
    invited, consented, allocated = flow.stages
    for stage, heading in ((invited, "No consent"), (consented, "Not allocated")):
        y = drawing.lose(x, drawing.box(x, y, [_count(stage.label, stage.count)]), heading, stage)
    y = drawing.box(x, y, [_count(allocated.label, allocated.count)])
    if len(flow.arms) == 1:
        whole = Stage("", allocated.count, allocated.lost + flow.arms[0].lost)
        drawing.box(x, drawing.lose(x, y, "Not analysed", whole), [_count("Analysed", whole.kept)])
    else:
        _arms(drawing, flow, columns, x, drawing.lose(x, y, "Arm not on record", allocated) if allocated.lost else y)
    width, height = drawing.right + PAD, drawing.bottom + PAD
    summary = "; ".join(_count(reason or stage, count) for stage, reason, count in flow.rows())
    mark = f'<text x="{PAD}" y="{PAD + 13}" font-weight="bold" fill="#a82618">{escape(marks)}</text>'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}" role="img">\n'
        f"<title>Participant flow</title><desc>{escape(summary)}</desc>\n"
        '<marker id="tip" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">'
        '<path d="M0 0L8 4L0 8z"/></marker>\n' + "\n".join([*[mark] * bool(marks), *drawing.parts]) + "\n</svg>\n"
    )


def _arms(drawing: Drawing, flow: Flow, columns: list[float], x: float, y: float) -> None:
    depth = max(len(arm.lost) for arm in flow.arms) + 1
    for column, arm in zip(columns, flow.arms, strict=True):
        drawing.arrow(f"M{x:g} {y:g}v{GAP}H{column:g}v{GAP}")
        bottom = drawing.box(column, y + 2 * GAP, [_count(arm.label, arm.count)])
        losses = _losses("Not analysed", arm)
        for lines, aside in ((losses + [""] * (depth - len(losses)), True), ([_count("Analysed", arm.kept)], False)):
            drawing.arrow(f"M{column:g} {bottom:g}v{GAP}")
            bottom = drawing.box(column, bottom + GAP, lines, aside)


def _count(label: str, count: int) -> str:
    return f"{label} (n = {count:,})"


def _losses(heading: str, stage: Stage) -> list[str]:
    return [_count(heading, stage.lost.total()), *(f"• {_count(*lost)}" for lost in stage.lost.most_common())]
