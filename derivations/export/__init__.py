"""Reports as text: terminal, JSON, LaTeX, Markdown and HTML."""
