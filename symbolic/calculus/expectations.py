"""E, Var, Cov and Pr, by linearity, independence, declared distributions and assumed moments.

Of a variable with no declared distribution, the moments that occur are taken to exist. What
cannot be worked out is left as expectations of single products, which cancel as atoms.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations, permutations

from symbolic.calculus.polynomials import at
from symbolic.calculus.random_products import Expander, Factors, multiplied_out
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import whole_number
from symbolic.errors import Unsupported
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.domain import is_infinite
from symbolic.statements.hypotheses import subscripts_in
from symbolic.statements.randomness import ANY_INDEX, validity
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, plus, replaced, times, unequal
from symbolic.tree.nodes import ONE, Expr, Indexed, Relation, Statistic, Symbol, as_fraction
from symbolic.tree.traversal import children, has_node, map_children, walk

Resolve = Callable[[Expr, Setting], Expr]
Variable = Symbol | Indexed
MAX_DEFINITIONS = 8


def mean_of(expr: Expr, given: Expr | None = None) -> Expr:
    return Statistic("E", (expr,), given)


class Expectations(Expander):
    def __init__(self, random: Collection[str], setting: Setting, resolve: Resolve) -> None:
        super().__init__(random, setting)
        self.resolve = resolve

    def value(self, statistic: Statistic) -> Expr:
        first, last = (self._written_out(statistic.arguments[i]) for i in (0, -1))
        given = None if statistic.given is None else self._written_out(statistic.given)
        if statistic.kind in ("E", "Pr"):
            return self._mean(first, given)
        both = self._mean(tree.Mul((first, last)), given)
        return both - self._mean(first, given) * self._mean(last, given)

    def _facts_about(self, *exprs: Expr) -> list[Expr]:
        terms = [v for v in self.variables(*exprs) if isinstance(v, Indexed)]
        indices = list(
            dict.fromkeys(index for term in terms for index in term.indices if index != ANY_INDEX)
        )
        return [*self.setting.assumptions.facts, *self.setting.facts_at(indices)]

    def _written_out(self, expr: Expr, depth: int = 0) -> Expr:
        """With defined variables replaced by their definitions, and inner statistics worked out."""
        if isinstance(expr, Statistic):
            return self.resolve(expr, self.setting)
        if isinstance(expr, tree.Binder):
            return expr
        if isinstance(expr, Variable) and self.variables(expr) and self.law(expr) is None:
            for fact in self._facts_about(expr):
                match fact:
                    case Relation("==", left, right) if left == expr not in self.variables(right):
                        if depth == MAX_DEFINITIONS:
                            raise Unsupported(f"the definition of {expr} is circular")
                        return self._written_out(right, depth + 1)
        return map_children(expr, lambda child: self._written_out(child, depth))

    def _mean(self, expr: Expr, given: Expr | None = None) -> Expr:
        if isinstance(given, tree.Condition):
            chance = self.setting.simplify(self._mean(given))
            if not has_node(chance, Statistic):
                self.setting.require(chance > 0)
            return over(self._mean(tree.Mul((expr, given))), chance)
        parts = []
        for factors, coefficient in self.products(expr).items():
            value = self._given(factors, given) if given else self._of_product(factors)
            parts.append(times(self.resolve(coefficient, self.setting), value))
        return plus(*parts)

    def _given(self, factors: Factors, known: Expr) -> Expr:
        if not isinstance(known, Variable):
            raise Unsupported(f"cannot condition on {known}")
        fixed = tuple(factor for factor in factors if self.variables(factor) == [known])
        rest = tuple(factor for factor in factors if factor not in fixed)
        others = self.variables(*rest)
        if not rest or (known not in others and self.independent([known, *others])):
            return times(multiplied_out(fixed), self._of_product(rest))
        return times(multiplied_out(fixed), mean_of(multiplied_out(rest), known))

    def _of_product(self, factors: Factors) -> Expr:
        if not factors:
            return ONE
        for place, factor in enumerate(factors):
            rest = factors[:place] + factors[place + 1 :]
            match factor:
                case tree.Sum(body, index, lower, upper) if not is_infinite(
                    upper
                ) and not is_infinite(lower):
                    if self.variables(lower, upper):
                        raise Unsupported("the number of terms is random")
                    k = self.setting.fresh("k")
                    inner = mean_of(times(multiplied_out(rest), at(body, index, k)))
                    return self.resolve(tree.Sum(inner, k, lower, upper), self.setting)
                case Statistic("E", (inner,), known) if all(
                    self.variables(f) == [known] and not isinstance(f, Statistic) for f in rest
                ):
                    return self._mean(times(multiplied_out(rest), inner))  # The tower property.
        if any(has_node(factor, tree.Binder) for factor in factors):
            return mean_of(multiplied_out(factors))
        found = self.variables(*factors)
        if mixed := self._by_coincidence(factors, found):
            return mixed
        if self.independent(found):
            if len(groups := self._unlinked(factors)) > 1:
                return times(*map(self._of_product, groups))
            if value := self._by_distribution(factors, found):
                return value
        return self._assumed(factors) or _unknown(factors)

    def _by_coincidence(self, factors: Factors, found: list[Variable]) -> Expr | None:
        """X_i X_j is worked out for i = j and for i != j, if something is known of such pairs."""
        for a, b in combinations([v for v in found if isinstance(v, Indexed)], 2):
            if a.base != b.base or len(a.indices) != 1 or len(b.indices) != 1:
                continue
            different = unequal(a.indices[0], b.indices[0])
            apart = Expectations(self.random, self.setting.given(different), self.resolve)
            if self.setting.plainly(different):
                continue
            if apart.independent([a, b]) or apart._assumed(tuple(sorted((a, b), key=str))):
                same = call("KroneckerDelta", a.indices[0], b.indices[0])
                merged = self._mean(replaced(multiplied_out(factors), b, a))
                return same * merged + (1 - same) * apart._of_product(factors)
        return None

    def independent(self, found: Sequence[Variable]) -> bool:
        if len(found) < 2:
            return True
        if ANY_INDEX in subscripts_in(*found):
            return False
        for a, b in combinations([v for v in found if isinstance(v, Indexed)], 2):
            pairs = zip(a.indices, b.indices, strict=False)
            if a.base == b.base and not any(self.setting.plainly(unequal(i, j)) for i, j in pairs):
                return False
        for family in self.setting.general:
            match family.fact:
                case tree.Property("independent", (Indexed(),)):
                    places = subscripts_in(*found)
                    members = [children(f)[0] for f in self.setting.instances(family, places)]
                    if all(self._plain_term(v) in members for v in found):
                        return True
        for fact in self._facts_about(*found):
            match fact:
                case tree.Property("independent", listed) if all(v in listed for v in found):
                    return True
        return False

    def _plain_term(self, variable: Variable) -> Variable:
        """Spelled as the facts about every term spell it."""
        if isinstance(variable, Symbol):
            return variable
        return Indexed(variable.base, tuple(map(self.setting.simplify, variable.indices)))

    def _unlinked(self, factors: Factors) -> list[Factors]:
        """The factors, in groups that share no variable."""
        groups: list[Factors] = []
        for factor in factors:
            linked = [g for g in groups if set(self.variables(*g)) & set(self.variables(factor))]
            joined = (*(member for group in linked for member in group), factor)
            groups = [*(g for g in groups if g not in linked), tuple(sorted(joined, key=str))]
        return groups

    def law(self, variable: Variable) -> tree.Distributed | None:
        laws = (f for f in self._facts_about(variable) if isinstance(f, tree.Distributed))
        return next((law for law in laws if law.variable == self._plain_term(variable)), None)

    def _by_distribution(self, factors: Factors, found: list[Variable]) -> Expr | None:
        """Average over one of some independent variables."""
        quantity, law = multiplied_out(factors), self.law(found[0])
        if law is None or has_node(quantity, Statistic):
            return None
        if len(found) > 1 and not (
            all(self.law(v) is not None for v in found) and self._grows_slowly(quantity)
        ):
            return None  # Fubini's theorem might not apply.
        if self.variables(*law.parameters):
            raise Unsupported(f"a parameter of {law} is random")
        family, value = FAMILIES[law.family], self.setting.fresh("x")
        u, v = law.parameters[0], law.parameters[-1]
        if family.variance and (order := {found[0]: 1, found[0] ** 2: 2}.get(quantity)):
            limit = instance(family.moments_below, u, v) if family.moments_below else None
            if limit is None or self.setting.holds(limit > order):
                mean = instance(family.mean, u, v)
                return mean if order == 1 else instance(family.variance, u, v) + mean**2
        lower, upper, density = (
            instance(t, u, v, value) for t in (family.lower, family.upper, family.density)
        )
        quantity = replaced(quantity, found[0], value)
        body = (mean_of(quantity) if len(found) > 1 else quantity) * density
        average = (tree.Sum if family.discrete else tree.Integral)(body, value, lower, upper)
        return self.resolve(average, self.setting.given(validity(law)))

    def _grows_slowly(self, quantity: Expr) -> bool:
        """Whether it is bounded by a polynomial, so that it has a mean if the moments do."""
        for node in (node for node in walk(quantity) if self.variables(node)):
            match node:
                case tree.Div(_, bottom) if self.variables(bottom):
                    return False
                case tree.Pow(_, exponent) if (whole_number(exponent) or 0) < 1:
                    return False
                case tree.Call(function) if function not in ("Abs", "Min", "Max", "sign"):
                    return False
                case tree.Apply():
                    return False
        return True

    def _assumed(self, factors: Factors) -> Expr | None:
        """The value that a fact such as Var(X) == v gives to its highest moment."""
        for fact in self._facts_about(*factors):
            for statistic, value in _stated_values(fact):
                first, last = statistic.arguments[0], statistic.arguments[-1]
                spread = statistic.kind in ("Var", "Cov")
                if any(has_node(part, Statistic) for part in (first, last, value)):
                    continue
                products = self.products(tree.Mul((first, last)) if spread else first)
                weight = products.pop(factors, None)
                if weight and as_fraction(weight) and all(len(f) < len(factors) for f in products):
                    lower = plus(*(times(c, self._of_product(f)) for f, c in products.items()))
                    centre = self._mean(first) * self._mean(last) if spread else tree.ZERO
                    return over(value + centre - lower, weight)
        return None


def _stated_values(fact: Expr) -> Iterator[tuple[Statistic, Expr]]:
    if isinstance(fact, Relation) and fact.operator == "==":
        for side, other in permutations([fact.left, fact.right]):
            if isinstance(side, Statistic) and side.given is None:
                yield side, other


def _unknown(factors: Factors) -> Expr:
    if all(isinstance(factor, Relation) for factor in factors):
        return Statistic("Pr", (tree.all_of(*factors),))
    return mean_of(multiplied_out(factors))
