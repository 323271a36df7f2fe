"""Setting LaTeX by the rules of TeX: its tokens, macros, groups and conditionals."""
