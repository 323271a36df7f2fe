"""The functions' records, sorted by how each is set."""

from symbolic.functions.names import RECORDS

_FORMS = {name: record.latex for (name, _), record in RECORDS.items() if record.latex}

OPERATORS = {name: form[:-3] for name, form in _FORMS.items() if form.endswith(" #1")}
"""Those that need no brackets round a simple argument, as in ln t."""

CALLED = {name: form for name, form in _FORMS.items() if "#" not in form}
"""Those whose name differs from ours. Any other is its own name, upright."""

FENCES = {name: tuple(form.split("#1")) for name, form in _FORMS.items() if " #1 " in form}

TEMPLATES = {name: form for name, form in _FORMS.items() if "{#1}" in form}
"""Those that enclose their arguments themselves."""
