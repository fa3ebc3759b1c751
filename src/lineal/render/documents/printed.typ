// Draws the data of printed.py. Strings are only ever shown, never evaluated.
#let report = json(bytes(sys.inputs.document))
#let (navy, grey, rule, pale) = ("#1b365d", "#566070", "#c9cfd8", "#f4f6f9").map(rgb)
#let inks = (good: rgb("#1c6b3a"), warn: rgb("#8a5a00"), bad: rgb("#a8231b"), dim: grey)
#let papers = (good: rgb("#edf7f0"), warn: rgb("#fdf6e5"), bad: rgb("#fcefee"))

// An empty box lets a line break, and adds nothing to what is copied.
#let words(string) = string.split("\u{200b}").map(text).join(box())
#let mono(body) = text(font: "DejaVu Sans Mono", size: 0.84em, body)
#let toned((string, tone)) = {
  if tone == "code" { mono(words(string)) }
  else if tone in inks { text(fill: inks.at(tone), words(string)) }
  else { words(string) }
}
#let facts(pairs) = if pairs != () {
  set text(size: 9.5pt)
  grid(
    columns: (105pt, 1fr), column-gutter: 8pt, row-gutter: 6pt,
    ..pairs.map(((label, value)) => (text(fill: grey, words(label)), toned(value))).flatten(),
  )
}
#let listing(given) = {
  set text(size: 8.5pt)
  set par(leading: 0.5em)
  table(
    columns: given.widths.map(width => width * 1fr),
    inset: (x: 4pt, y: 4.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt + navy } else { 0.4pt + rule }),
    fill: (_, y) => if y == 0 { rgb("#eef1f6") },
    table.header(..given.headings.map(each => strong(words(each)))),
    ..given.rows
      .map(((is-long, cells)) => cells.map(each => table.cell(breakable: is-long, toned(each))))
      .flatten(),
  )
}
#let drawing(given) = layout(room => {
  let picture = image.with(bytes(given.svg), format: "svg", alt: "Lineage diagram")
  let is-tall = measure(picture(width: room.width)).height > 640pt
  align(center, if is-tall { picture(height: 640pt) } else { picture(width: room.width) })
  if given.note != "" { align(center, text(size: 9pt, fill: grey, given.note)) }
})

#set document(title: report.name)
#set text(font: "Libertinus Serif", size: 10.5pt, fill: rgb("#14181f"), ligatures: false)
#set par(linebreaks: "simple", spacing: 0.95em)
#set page(paper: "a4", margin: (x: 18mm, top: 20mm, bottom: 22mm), footer: context {
  set text(size: 8pt, fill: grey)
  line(length: 100%, stroke: 0.4pt + rule)
  [#report.name #h(1fr) Lineal · Page #counter(page).display("1 of 1", both: true)]
})
#show heading: set text(fill: navy)
#show heading.where(level: 1): set heading(numbering: "1")
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 1): set block(above: 20pt, below: 9pt)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 2): set block(above: 15pt, below: 8pt)

#block(below: 11pt, text(size: 22pt, weight: "bold", fill: navy, report.title))
#block(below: 10pt, text(size: 13pt, words(report.subject)))
#line(length: 100%, stroke: 1.2pt + navy)
#let (summary, tone) = report.summary
#block(
  width: 100%, inset: 10pt, above: 14pt, below: 14pt,
  fill: papers.at(tone, default: pale), stroke: (left: 3pt + inks.at(tone, default: navy)),
  text(size: 11pt, words(summary)),
)
#facts(report.facts)
#context if counter(page).final().first() > 3 {
  set text(size: 9.5pt)
  block(above: 16pt, outline(title: none, depth: 1))
}

#for section in report.sections {
  if section.title != "" { heading(level: section.level, words(section.title)) }
  let goes-on = section.table != none or section.drawing != none or section.code != ""
  set text(size: 9.5pt) if section.level == 2
  for (index, paragraph) in section.paragraphs.enumerate(start: 1) {
    let leads-in = goes-on and index == section.paragraphs.len() and paragraph.len() < 600
    block(sticky: leads-in, par(words(paragraph)))
  }
  if section.facts != () {
    block(sticky: goes-on and section.facts.len() < 12, facts(section.facts))
  }
  if section.drawing != none { drawing(section.drawing) }
  if section.table != none { listing(section.table) }
  if section.code != "" {
    let is-long = section.code.len() > 1200 or section.code.split("\n").len() > 15
    let code = text(size: 9.5pt, mono(words(section.code)))
    block(width: 100%, inset: 7pt, fill: pale, breakable: is-long, code)
  }
}
