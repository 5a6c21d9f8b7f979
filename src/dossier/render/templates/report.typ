// Sets the items of outline.py. Strings from JSON are shown as they are, and never evaluated.
#let report = json(bytes(sys.inputs.report))
#let (accent, soft, bad, rule) = (rgb("#9a3b1e"), rgb("#676055"), rgb("#b3261e"), rgb("#ddd6c8"))

#set document(title: report.title)
#set page(paper: "a4", margin: (x: 27mm, y: 26mm), footer: context align(right, text(9pt, soft, counter(page).display())))
// Without hyphens and ligatures, what is copied or audited from the PDF is what was checked.
#set text(font: "Libertinus Serif", size: 11.5pt, lang: report.lang, hyphenate: false, ligatures: false)
#set par(leading: 0.7em, spacing: 1.15em)
#set list(marker: text(accent)[•], spacing: 0.8em)
#show list: block.with(above: 1.15em)
#show heading: set block(above: 1.6em, below: 0.8em)

#let run(it) = {
  if it.style == "citation" { link(label("source-" + str(it.number)), text(0.78em, accent, "\u{a0}" + it.text.replace(" ", "\u{a0}"))) }
  else if it.link != none { link(it.link, text(accent, it.text)) }
  else if it.style == "strong" { strong(it.text) }
  else if it.style == "italic" { text(soft, emph(it.text)) }
  else if it.style == "mark" { text(0.82em, soft, it.text) }
  else if it.style == "warning" { text(bad, strong(it.text)) }
  else { text(it.text) }
}
#let line-of(runs) = runs.map(run).sum(default: [])

#let caption-of(words) = block(above: 1.8em, below: 0.7em, sticky: true, text(10pt, strong(words)))

// A row with more cells than a page has room for, each under its column's name. Long ones come last, a line each.
#let record-of(header, row) = block(width: 100%, above: 0.9em, stroke: (top: 0.5pt + rule), inset: (top: 0.7em), breakable: false, {
  set text(9pt)
  set par(leading: 0.45em)
  let cells = header.zip(row).filter(((_, runs)) => runs.any(it => it.text != ""))
  let is-long((_, runs)) = runs.first().text.contains(regex(".{51}|\\S{27}"))
  let field((name, runs)) = text(7.5pt, soft, name) + linebreak() + line-of(runs)
  grid(columns: (1fr,) * 4, gutter: 0.9em, ..cells.filter(it => not is-long(it)).map(field))
  for cell in cells.filter(is-long) { block(above: 0.9em, field(cell)) }
})

#let grid-of(it) = {
  let columns = it.header.len()
  if columns > 13 {
    if it.caption != "" { caption-of(it.caption) }
    for row in it.rows { record-of(it.header, row) }
    return
  }
  let body = {
    if it.caption != "" { caption-of(it.caption) }
    set text(if columns > 6 { 8pt } else { 10pt }, hyphenate: columns > 6)
    set par(leading: 0.45em)
    table(
      columns: columns,
      inset: (left: 0pt, right: if columns > 6 { 0.8em } else { 2em }, y: 0.55em),
      stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.5pt + rule }),
      table.header(..it.header.map(strong)),
      ..it.rows.map(row => row.map(line-of)).flatten(),
    )
  }
  if columns > 7 { pad(x: -17mm, body) } else { body }
}

#text(9pt, accent, tracking: 0.14em, weight: "bold")[DOSSIER]
#for it in report.items {
  if it.kind == "table" { grid-of(it); continue }
  if it.kind == "picture" {
    block(breakable: false, {
      block(fill: rgb("#f2eee4"), radius: 3pt, image(bytes(it.svg), format: "svg", width: 100%))
      text(9.5pt, soft, it.legend)
    })
    continue
  }
  let words = line-of(it.runs)
  if it.kind == "title" { block(below: 1.3em, par(leading: 0.9em, text(if report.title.len() > 120 { 16pt } else { 24pt }, words))) }
  else if it.kind == "heading" { heading(level: it.number, words) }
  else if it.kind == "section" {
    block(above: 2.4em, below: 1em, width: 100%, stroke: (top: 1pt), inset: (top: 0.7em), sticky: true, heading(text(12pt, words)))
  }
  else if it.kind == "bullet" { list.item(words) }
  else if it.kind == "caption" { caption-of(words) }
  else if it.kind == "aside" { block(below: 1.4em, text(10pt, soft, words)) }
  else if it.kind == "entry" {
    let entry = block(above: 1.3em, below: 0.6em, sticky: true, text(10.5pt, words))
    if it.number == none { entry } else [#entry#label("source-" + str(it.number))]
  }
  else if it.kind == "detail" { block(above: 0.6em, text(9.5pt, soft, words)) }
  else if it.kind == "quote" { block(above: 0.6em, stroke: (left: 1.5pt + rule), inset: (left: 0.8em, y: 0.2em), text(10pt, words)) }
  else { par(words) }
}
