// The look of a PDF, and the functions that document/typst.py calls.
#let accent = rgb("1f4e79")
#let hairline = 0.5pt + luma(175)

#let stacked(above, below) = math.vec(delim: none, above, below)
#let boxed(body) = box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 4pt), body)
#let answer(body) = block(stroke: 0.6pt + accent, fill: accent.lighten(95%), radius: 2pt, inset: 6pt, {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  body
})
// Unlike `strong`, this leaves formulas as they are: a bold letter would be a vector.
#let heavy(body) = text(weight: "bold", body)
#let lead(body) = block(sticky: true, body)
#let small-heading(body) = block(sticky: true, above: 1.5em, below: 0.9em, grid(
  columns: (auto, 1fr), column-gutter: 0.7em, align: horizon,
  text(fill: accent, size: 1.05em, heavy(body)), line(length: 100%, stroke: 0.4pt + luma(205)),
))
#let quotation(body) = pad(x: 2em, body)
#let worked(body) = block(
  width: 100%, above: 1.2em, below: 1.4em, stroke: (left: 1pt + accent.lighten(65%)), inset: (left: 10pt, y: 2pt), body,
)
#let substeps(body) = block(width: 100%, stroke: (left: (thickness: 0.6pt, paint: luma(150), dash: "dotted")), inset: (left: 10pt), body)

// What is too wide for its place is made smaller.
#let fitted(body, room, width) = if width <= room { body } else {
  scale(room / width * 100%, reflow: true, block(width: width + 1pt, body))
}
#let shown(body) = pad(left: 1.6em, layout(room => fitted(body, room.width, measure(body).width)))

#let tabular(sides, cells) = layout(room => {
  let count = sides.len()
  let body = table(
    columns: count, align: sides.map(side => side + horizon), stroke: none, inset: (x: 6pt, y: 4pt),
    table.header(table.hline(stroke: 0.7pt), ..cells.slice(0, count).map(heavy), table.hline(stroke: 0.4pt)),
    ..cells.slice(count), table.hline(stroke: 0.7pt),
  )
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  // Words can wrap, but numbers cannot.
  let wraps = sides.filter(side => side == right).len() * 2 <= count and count <= 6
  block(breakable: cells.len() > 16 * count, if wraps { body } else { fitted(body, room.width, measure(body).width) })
})

#let picture(name, caption) = align(center, block(breakable: false, above: 1.2em, below: 1.2em, {
  layout(room => {
    let natural = measure(image(name))
    image(name, width: calc.min(natural.width * 0.7, room.width, 18cm * (natural.width / natural.height)))
  })
  if caption != [] { text(size: 0.9em, caption) }
}))

#let paper(body, lang: "en", fonts: (), numbered: false) = {
  set page(paper: "a4", margin: (x: 2.1cm, y: 2.3cm), numbering: if numbered { "1" })
  set text(font: ("New Computer Modern", ..fonts), size: 10pt, lang: lang)
  set par(linebreaks: "optimized", spacing: 1.05em, leading: 0.62em)
  set list(indent: 0.8em)
  set enum(indent: 0.8em)
  show math.equation: set text(font: ("New Computer Modern Math", ..fonts))
  show math.equation.where(block: true): set align(left)
  show math.equation.where(block: true): set block(breakable: true)
  show math.equation.where(block: true): set par(leading: 0.7em)
  show heading: set text(fill: accent, hyphenate: false)
  show heading: set block(above: 1.6em, below: 0.9em)
  show heading.where(level: 1): set text(size: 18pt)
  show heading.where(level: 2): set text(size: 13pt)
  show heading.where(level: 3): set text(size: 11pt)
  show link: set text(fill: accent)
  show raw.where(block: true): block.with(fill: luma(246), inset: 7pt, radius: 2pt, width: 100%)
  body
}

// For a book.
#let cover(title) = block(above: 0pt, below: 2em, width: 100%, inset: (top: 2cm, bottom: 0.6cm), stroke: (bottom: 1pt + accent), {
  text(size: 26pt, weight: "bold", fill: accent, hyphenate: false, title)
})
#let within(titles) = {
  let count = if titles.len() > 12 { 3 } else { 1 }
  let parts = titles.chunks(calc.ceil(titles.len() / count)).map(part => list(indent: 0pt, spacing: 0.9em, ..part))
  block(above: 2em, grid(columns: (1fr,) * count, column-gutter: 1em, ..parts))
}
#let entry(depth, opens, address, number, title) = block(
  above: if opens { 1.3em } else { 0.6em }, sticky: opens, inset: (left: (depth - 1) * 1.2em), {
    show link: set text(fill: if opens { accent } else { black })
    set text(weight: "bold") if opens
    link(address, [#title #box(width: 1fr, if not opens { repeat(gap: 0.3em, text(fill: luma(150))[.]) }) #number])
  },
)
#let margins(number, running) = page(
  header: align(right, text(size: 8.5pt, fill: luma(110), running)), footer: align(center, text(size: 9pt, str(number))), [],
)
