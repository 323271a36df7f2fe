- id: derive
  name: derive check
  description: Find mistakes in the maths of Markdown, LaTeX and notebook files.
  entry: derive check
  language: python
  files: \.(md|markdown|qmd|tex|ipynb)$
  require_serial: true
