- id: symstat-verify
  name: symstat verify
  description: Find wrong formulas of probability and statistics in Markdown, LaTeX and notebooks.
  entry: symstat verify --allow-unchecked
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rmd|ipynb|tex|ltx|latex|rnw)$
  require_serial: true # it uses all cores itself, and must see a file together with those that it inputs
