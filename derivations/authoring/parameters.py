"""The values of a derivation's parameters for one run."""

from collections.abc import Mapping

from derivations.authoring.derivation import Derivation
from derivations.authoring.parameter_values import unmet
from derivations.model.formulas import Formula, read
from numeric.certified.balls import is_finite
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Condition, Expr, Property
from symbolic.tree.traversal import free_symbols


def settled_parameters(derivation: Derivation, changes: Mapping[str, Formula]) -> dict[str, Expr]:
    """The defaults with `changes` made. Each value must lie in its parameter's domain."""
    values = {name: parameter.default for name, parameter in derivation.parameters.items()}
    for name in values.keys() & changes.keys():
        try:
            values[name] = read(changes[name])
        except InvalidInput as error:
            raise InvalidInput(f"the value of {name}: {error}") from None
    for name, value in values.items():
        if free_symbols(value) or not _is_real(value):
            raise InvalidInput(f"{name} = {value} is not a real number")
    for name, parameter in derivation.parameters.items():
        if (broken := unmet(parameter.domain, values)) is not None:
            wanted = "a whole number" if isinstance(broken, Property) else broken
            raise InvalidInput(f"{name} = {values[name]} is outside its domain; it needs {wanted}")
    if (broken := unmet(derivation.assumptions, values)) is not None:
        given = ", ".join(f"{name} = {values[name]}" for name in sorted(free_symbols(broken)))
        raise InvalidInput(f"the derivation assumes {broken}, which fails for {given}")
    return values


def _is_real(value: Expr) -> bool:
    try:
        return not isinstance(value, Condition) and is_finite(enclose(value))
    except (Undefined, Diverges, Unsupported):
        return False
