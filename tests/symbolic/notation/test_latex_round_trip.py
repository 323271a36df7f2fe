"""What the printer writes, the reader reads back as the same expression."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic.functions.names import FUNCTIONS
from symbolic.notation.latex_in.reader import parse_latex
from symbolic.notation.latex_out.typesetting import to_latex, to_latex_lines
from symbolic.notation.text.parser import parse_text
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import transform

NAMES = "x y n q d e f E_1 P alpha Delta gamma p_1 HR_2 TF p_hat x_bar r_star loss_fixed L_cal"
INDICES = st.sampled_from([tree.Symbol(name) for name in "kt"])
LEAVES = st.sampled_from(
    [
        *map(tree.Symbol, NAMES.split()),
        *map(parse_text, ["0", "1", "2", "12", "0.50", "74.9%", "pi", "E", "EulerGamma"]),
    ]
)


def calls(parts):
    def with_arguments(name):
        count = min(FUNCTIONS[name][-1], FUNCTIONS[name][0] + 1)
        return st.tuples(*[parts] * count).map(lambda arguments: tree.Call(name, arguments))

    usual = st.sampled_from(["sin", "exp", "sqrt", "Abs", "factorial", "Mod", "log"])
    return (usual | st.sampled_from(sorted(FUNCTIONS))).flatmap(with_arguments)


def relations(parts):
    return st.builds(tree.Relation, st.sampled_from(["==", "!=", "<", "<=", ">="]), parts, parts)


def larger(parts):
    several = st.lists(parts, min_size=2, max_size=3).map(tuple)
    bodies = st.tuples(INDICES, parts).map(lambda pair: (pair[0] * pair[1], pair[0]))

    def binder(kind, *rest):
        return st.builds(lambda pair, *more: kind(*pair, *more), bodies, *rest)

    arithmetic = st.one_of(
        several.map(tree.Add),
        several.map(tree.Mul),
        parts.map(tree.Neg),
        st.builds(tree.Div, parts, parts, slash=st.booleans()),
        st.builds(tree.Pow, parts, parts),
        st.builds(replace, parts, brackets=st.sampled_from("([")),
    )
    analysis = st.one_of(
        *(binder(kind, LEAVES, parts) for kind in (tree.Sum, tree.Product, tree.Integral)),
        binder(tree.Limit, LEAVES, st.sampled_from(["+", "-", "+-"])),
        binder(tree.Optimum, st.sampled_from(["argmin", "max"]), LEAVES, LEAVES),
        bodies.map(lambda pair: tree.Derivative(*pair, pair[1])),
        st.builds(lambda x: tree.Statistic("E", (x,)), parts),
        st.builds(lambda event: tree.Statistic("Pr", (event,)), relations(parts)),
        st.builds(
            lambda a, when, b: tree.Piecewise(((a, when), (b, tree.TRUE))),
            *(parts, relations(LEAVES), LEAVES),
        ),
    )
    return st.sampled_from([arithmetic] * 3 + [calls(parts), analysis]).flatmap(lambda kind: kind)


EXPRESSIONS = st.recursive(LEAVES, larger, max_leaves=12)


def regrouped(expr):
    """Forget the groupings that the page does not show, as in a + b + c, -a b and a b/c."""

    def flat(node):
        match node:
            case tree.Add(terms):
                return tree.Add(tuple(t for term in terms for t in getattr(term, "terms", [term])))
            case tree.Mul((tree.Neg(first), *rest)):
                return flat(tree.Neg(flat(tree.Mul((first, *rest)))))
            case tree.Div(tree.Neg(top), bottom):
                return tree.Neg(flat(tree.Div(top, bottom)))
            case tree.Mul((*before, tree.Div(top, bottom))):
                return tree.Div(flat(tree.Mul((*before, top))), bottom)
            case tree.Call("cbrt", (radicand,)):
                return tree.Call("root", (radicand, tree.as_expr(3)))
            case tree.Mul(parts):
                return tree.Mul(
                    tuple(f for part in parts for f in getattr(part, "factors", [part]))
                )
        return node

    return transform(expr, flat)


@settings(max_examples=300)
@given(EXPRESSIONS | relations(EXPRESSIONS))
def test_reading_our_latex_gives_the_same_expression(expr):
    assert regrouped(parse_latex(to_latex(expr))) == regrouped(expr), to_latex(expr)


@given(st.lists(st.lists(LEAVES, min_size=2, max_size=6), min_size=4, max_size=8))
def test_broken_lines_read_as_the_unbroken_one(products):
    total = tree.Add(tuple(tree.Mul(tuple(factors)) for factors in products))
    expr = tree.Mul((total, total / 2 + 1))
    lines = to_latex_lines(expr, {}, 200 / len(products))
    unstacked = transform(parse_latex(r" \\ ".join(lines)), lambda node: replace(node, brackets=""))
    assert regrouped(unstacked) == regrouped(expr)
