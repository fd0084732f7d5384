#let report = json(bytes(sys.inputs.report))
#let (ink, muted, rule, accent) = (rgb("1c2530"), rgb("55606d"), rgb("d9dee4"), rgb("00609a"))
#let sans = text.with(font: "DejaVu Sans")

#set document(title: report.title, date: none)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, fill: ink, lang: "en", region: "gb")
#set par(leading: 0.6em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 22mm, bottom: 22mm),
  header: align(right, sans(size: 7.5pt, weight: "bold", fill: rgb("a34700"), upper(report.marks.keys().join(" · ", default: "")))),
  footer: context sans(size: 7.5pt, fill: muted, grid(
    columns: (1fr, auto), gutter: 1em, report.title, counter(page).display("1 of 1", both: true),
  )),
)
#show heading: set text(font: "DejaVu Sans")
#show heading.where(level: 1): set text(size: 12pt)
#show heading.where(level: 1): set block(above: 1.9em, below: 0.9em)
#show heading.where(level: 2): set text(size: 9.5pt)
#show heading.where(level: 2): set block(above: 1.6em, below: 0.8em)

#let aside(colour, body, fill: none, y: 2pt) = block(
  width: 100%, fill: fill, stroke: (left: 2pt + colour), inset: (x: 9pt, y: y), body,
)
#let warning(body) = aside(rgb("e69f00"), fill: rgb("fdf5e2"), y: 7pt, text(size: 9.5pt, body))
#let note(body) = text(size: 8.5pt, fill: muted, body)
#let caption(item) = text(size: 9.5pt)[*#item.label.* #item.caption]

#let paragraph(item) = {
  let body = if item.head == "" { item.text } else [*#item.head* #item.text]
  if item.kind == "lead" { aside(accent, body) }
  else if item.kind == "warning" { warning(body) }
  else if item.kind == "note" { block(note(body)) }
  else { par(body) }
}

// Up to about half a page, a table stays in one piece with its note.
#let long(item) = item.rows.len() > 22 or (..item.rows.flatten(), item.note).join().len() > 2000

#let tabulated(item) = block(above: 1.5em, below: 1.5em, breakable: long(item), {
  let n = item.header.len()
  block(sticky: true, below: 0.7em, caption(item))
  set text(size: if n > 7 { 7.5pt } else { 8.5pt }, number-width: "tabular", hyphenate: false)
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  // Words that follow a column of figures need more air.
  let gap(x) = if x > 0 and item.numeric.at(x - 1) and not item.numeric.at(x) { 8pt } else { 0pt }
  layout(area => {
    let widest(cells) = calc.max(1pt, ..cells.map(cell => measure(cell).width)) + 8.5pt
    let shown(cell) = if cell.starts-with("\u{2003}") { pad(left: 1em, cell.trim()) } else { cell }
    let full(rows) = range(n).map(x => gap(x) + widest(rows.map(row => row.at(x)) + (strong(item.header.at(x)),)))
    let least(rows) = range(n).map(x => gap(x) + widest(
      rows.map(row => if item.numeric.at(x) { row.at(x) } else { row.at(x).split(" ") }).flatten()
        + item.header.at(x).split(" ").map(strong),
    ))
    let rows = item.rows
    if item.stacked {
      rows = rows.map(row => row.zip(item.numeric).map(((cell, numeric)) => if numeric { cell.replace(" (", "\n(") } else { cell }))
    }
    let (full, least) = (full(rows), least(rows))
    let columns = if full.sum() <= area.width {
      full.map(width => width + (area.width - full.sum()) / n)
    } else if least.sum() <= area.width {
      let wanted = range(n).map(x => calc.pow(calc.max(0.1, (full.at(x) - least.at(x)).pt()), 0.8))
      range(n).map(x => least.at(x) + (area.width - least.sum()) * wanted.at(x) / wanted.sum())
    } else { n }
    table(
      columns: columns,
      stroke: (_, y) => if y > 1 { (top: 0.3pt + rule) },
      inset: (x, _) => (left: 4pt + gap(x), right: 4pt, y: 3.8pt),
      align: (x, y) => (if item.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
      table.header(table.hline(stroke: 0.8pt + ink), ..item.header.map(strong), table.hline(stroke: 0.4pt + ink)),
      ..rows.flatten().map(shown),
      table.hline(stroke: 0.8pt + ink),
    )
  })
  if item.note != "" { block(above: 0.7em, note(item.note)) }
})

#let drawn(item) = block(above: 1.5em, below: 1.5em, width: 100%, breakable: false, {
  let picture = image.with(bytes(item.svg), format: "svg", alt: if item.alt == "" { item.caption } else { item.alt })
  align(center, context if measure(picture()).height > 215mm { picture(height: 215mm, fit: "contain") } else { picture() })
  block(above: 0.7em, caption(item))
})

#sans(size: 7.5pt, weight: "bold", fill: accent, tracking: 0.08em)[READER STUDY REPORT]
#block(above: 0.9em, below: 0.9em, sans(size: 18pt, weight: "bold", report.title))
#block(below: 1.2em, sans(size: 8.5pt, fill: muted, report.subtitle))
#for (mark, meaning) in report.marks { warning[*#mark.* #meaning] }

#for part in report.parts {
  {
    // The tag is added as the heading is shown, so that the contents and bookmarks stay plain.
    show heading: it => block(sticky: true, {
      it.body
      if part.tag != "" { h(0.7em); text(size: 7.5pt, weight: "regular", fill: muted, upper(part.tag)) }
    })
    heading(level: 1, part.title)
  }
  for item in part.blocks {
    if item.type == "paragraph" { paragraph(item) }
    else if item.type == "heading" { heading(level: 2, item.text) }
    else if item.type == "bullets" { list(spacing: 0.8em, ..item.items) }
    else if item.type == "table" { tabulated(item) }
    else { drawn(item) }
  }
  if part.title == "In brief" and report.parts.len() > 10 {
    block(above: 1.6em, {
      heading(level: 2)[Contents]
      text(size: 9.5pt, outline(title: none, depth: 1))
    })
  }
}
