- id: derive
  name: derive check
  description: Find mistakes in the maths of Markdown, LaTeX and notebook files.
  entry: derive check --force-exclude
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|myst|tex|ipynb)$
  require_serial: true
