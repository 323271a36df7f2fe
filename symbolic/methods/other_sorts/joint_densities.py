"""The sum and product rules, for densities that are told apart by their arguments: p(x | y)."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from symbolic.algebra import forms
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.domain import conditions_of
from symbolic.statements.hypotheses import Hypothesis
from symbolic.tree import nodes as tree
from symbolic.tree.building import over, plus, power, times
from symbolic.tree.latex_nodes import Over
from symbolic.tree.nodes import INFINITY, ONE, Apply, Expr, Property, Relation, Symbol
from symbolic.tree.sort_nodes import Given
from symbolic.tree.traversal import free_symbols, has_node, map_children, substitute, walk


def density_variables(*parts: Expr) -> dict[str, list[str]]:
    """The functions that are densities, since they are declared so or have a bar."""
    nodes = [node for part in parts for node in walk(part)]
    calls = [node for node in nodes if isinstance(node, Apply)]
    declared = (n for n in nodes if isinstance(n, Property) and n.name == "density")
    names = {getattr(x, "function", str(x)) for fact in declared for x in fact.arguments}
    names |= {c.function for c in calls if any(isinstance(x, Given) for x in c.arguments)}
    return {
        name: sorted({x for c in calls if c.function == name for x in free_symbols(c)})
        for name in sorted(names)
    }


def is_over_all_values(node: Expr) -> bool:
    if isinstance(node, tree.Sum | tree.Integral):
        return (node.lower, node.upper) == (-INFINITY, INFINITY)
    return isinstance(node, Over) and node.operator != "Product" and not node.domain.text


class Densities:
    """Each joint density is a symbol, and a conditional one is a quotient of two."""

    def __init__(self, problem: Problem, names: Collection[str]) -> None:
        self.problem, self.names = problem, names
        self.joints: dict[str, tuple[str, frozenset[str]]] = {}
        self.solved: dict[str, Expr] = {}
        self.operators: dict[str, str] = {}

    def joint(self, name: str, variables: Iterable[str]) -> Expr:
        if not (own := frozenset(variables)):
            return ONE
        self.joints[symbol := f"{name}({', '.join(sorted(own))})"] = name, own
        return self.solved.get(symbol, Symbol(symbol))

    def real(self, expr: Expr) -> Expr:
        if isinstance(expr, Apply) and expr.function in self.names:
            bar = next((k for k, x in enumerate(expr.arguments) if isinstance(x, Given)), None)
            parts = [x.operand if isinstance(x, Given) else x for x in expr.arguments]
            names = [x.name for x in parts if isinstance(x, Symbol)]
            if len({*names}) < len(parts):
                raise Unsupported(f"the arguments of {expr} are not different variables")
            whole = self.joint(expr.function, names)
            return whole if bar is None else tree.Div(whole, self.joint(expr.function, names[bar:]))
        if isinstance(expr, tree.Statistic) and has_node(expr, Apply):
            raise Unsupported(f"cannot work out {expr}")
        if isinstance(expr, tree.Binder) and has_node(expr, Apply):
            if not is_over_all_values(expr):
                raise Unsupported(f"cannot work out {expr}")
            operator = getattr(expr, "operator", type(expr).__name__)
            if self.operators.setdefault(expr.variable.name, operator) != operator:
                raise Unsupported(f"{expr.variable} is both discrete and continuous")
            return self._summed_out(self.real(expr.body), expr.variable.name)
        return map_children(expr, self.real)

    def _varies(self, expr: Expr, x: str) -> bool:
        return any(
            x == name or x in self.joints.get(name, ("", ()))[1] for name in free_symbols(expr)
        )

    def _summed_out(self, body: Expr, x: str) -> Expr:
        if has_node(body, tree.Call, tree.Pow) or not self.problem.is_real(body):
            raise Unsupported(f"cannot sum {body} over {x}")
        for name, value in self.solved.items():
            density, variables = self.joints[name]
            if x in variables and not self._varies(rest := forms.simplify(body / value), x):
                return times(rest, self.joint(density, variables - {x}))
        constant, factors = forms.factors(body)
        fixed = [power(factor, n) for factor, n in factors if not self._varies(factor, x)]
        match [pair for pair in factors if self._varies(pair[0], x)]:
            case [(Symbol(name), 1)] if name in self.joints:
                density, variables = self.joints[name]
                return times(constant, self.joint(density, variables - {x}), *fixed)
            case [(tree.Add(terms), 1)]:
                return times(constant, plus(*(self._summed_out(t, x) for t in terms)), *fixed)
        raise Unsupported(f"cannot sum {body} over {x}")

    def assume(self, fact: Expr) -> Expr | None:
        """An equation of densities holds for all values, and gives the largest joint one in it."""
        if not (general := Hypothesis.of(fact)).guards:
            fact = general.fact
        if isinstance(fact, Property) and fact.name == "independent":
            names = [x.name for x in fact.arguments if isinstance(x, Symbol)]
            for name in self.names if len(names) == len(fact.arguments) > 1 else ():
                self._solve(
                    self.joint(name, names) - times(*(self.joint(name, [x]) for x in names))
                )
            return None
        real = self.real(fact)
        if (
            isinstance(real, Relation)
            and real.operator == "=="
            and free_symbols(real) <= {*self.joints}
        ):
            self._solve(real.left - real.right)
        return real

    def _solve(self, zero: Expr) -> None:
        names = sorted(free_symbols(zero), key=lambda name: (len(self.joints[name][1]), name))
        match forms.coefficients(zero, names[-1]) if names else None:
            case [constant, slope] if not has_node(slope, tree.Add):
                value = {names[-1]: forms.simplify(over(times(-1, constant), slope))}
                if free_symbols(slope) <= free_symbols(tree.all_of(*conditions_of(zero))):
                    self.solved = {k: substitute(v, value) for k, v in self.solved.items()} | value

    def real_problem(self) -> Problem:
        facts: list[Expr | None] = []
        for fact in self.problem.facts:
            with suppress(Unsupported):
                facts.append(
                    self.assume(fact)
                    if not (isinstance(fact, Property) and fact.name == "density")
                    else None
                )
        claim = self.real(self.problem.claim)
        signs = [Symbol(name) >= 0 for name in self.joints]
        sorts = {u: sort for u, sort in self.problem.sorts.items() if not sort.is_random}
        return Problem(claim, (), sorts).instead(
            claim, *(f for f in facts if f is not None), *signs
        )
