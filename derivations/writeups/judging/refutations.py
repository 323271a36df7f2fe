"""The last hurdles before an alarm is raised, and the evidence that goes with it."""

from collections.abc import Sequence
from fractions import Fraction

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.arithmetic import allowance, has_decimals, is_printed, shown
from derivations.writeups.judging.evidence import Mistake
from derivations.writeups.judging.excuses import excused
from derivations.writeups.judging.explanations import Version
from derivations.writeups.judging.facts import Rule
from derivations.writeups.judging.instances import sample_function
from derivations.writeups.judging.meanings import customary_rule
from derivations.writeups.judging.trials import ANALYSES, Outcome, Sample
from derivations.writeups.judging.verdicts import Examination, Ruling, ruled
from derivations.writeups.shapes import atoms, has, is_name, nodes_of, own_atom, stem
from numeric.digits.printed import figure_of
from symbolic.errors import Unsupported
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import children

_VERSIONS = 80
_CONSTANTS = ["C", "c", "C_1", "c_1"]


def refutation(case: Examination, later: Sequence[Rule]) -> Ruling | None:
    """The alarm, if the link is a mistake under every reading and every equation near it."""
    if case.why_no_claim() or not (case.is_declared_claim or _is_plainly_meant(case)):
        return None
    case.bench.analyses += ANALYSES
    ruling = _wrong_figure(case)
    if ruling is None and not is_printed(case.usual.link):
        ruling = _wrong_formula(case)
    if ruling is None or ruling.finding.verdict != Verdict.REFUTED:
        return ruling
    # A constant of integration takes in whatever is added to it or multiplies it.
    constants = _CONSTANTS if "integration" in case.usual.usage.topics else ["C"]
    excuses = [*later, *(customary_rule(f"{c} = 0") for c in constants if not case.is_first)]
    case.bench.analyses, case.bench.is_slow = 10 * ANALYSES, False
    for version in case.candidates(_VERSIONS, excuses):
        if case.if_it_holds(version) or _may_hold(case, version):
            return None
    return ruling


def _may_hold(case: Examination, version: Version) -> bool:
    """Another reading has to fail outright."""
    if version.rules or version.written == case.written:
        return False
    if is_printed(version.link):
        return all(version.written != wrong.written for wrong, _ in case.wrong_figures)
    return any(sample.outcome is Outcome.VARIES for sample in case.surveys(version))


def _is_plainly_meant(case: Examination) -> bool:
    """Whether we have the whole link, it is put forward as true, and it is about real numbers."""
    link, written, passage, topics = case.link, case.written, case.passage, case.usual.usage.topics
    sides = written.left, written.right
    if link.left.side.is_doubtful or link.right.side.is_doubtful or link.is_cut_off:
        return False
    if passage.is_denied or not link.is_fully_read:
        return False
    if passage.is_inexact and (atoms(written) or has(written, tree.Binder)):
        return False
    if atoms(written):
        if link.chain.is_aside and passage.is_supposed:
            return False
    elif any(map(_is_bracketed, sides)) or all(isinstance(side, nodes.Matrix) for side in sides):
        return False  # A permutation or a Legendre symbol, or a row operation.
    if has(written, nodes.Matrix) and "entrywise" in topics:
        return False
    counters = {atom for term in nodes_of(written, tree.Indexed) for atom in atoms(term)}
    may_be_complex = "complex" in topics or has(written, tree.Constant)
    if may_be_complex and (atoms(written) - counters) & {"i", "j"}:
        return False
    is_algebra = not has_decimals(written) and not has(
        written, tree.Integral, tree.Call, tree.Constant
    )
    return not (is_algebra and "other algebra" in topics)


def _is_bracketed(side: Expr) -> bool:
    inner = side.operand if isinstance(side, tree.Neg) else side
    return bool(inner.brackets) and not isinstance(inner, tree.Add)


def _wrong_figure(case: Examination) -> Ruling | None:
    for version, finding in case.wrong_figures:
        if version.written == case.written and _are_values_certain(case, version):
            why = (
                "" if case.is_declared_claim else allowance(case.link, version.link, version.usage)
            )
            if why:
                return Ruling(Finding(Verdict.UNDECIDED, f"does not add up as printed, but {why}"))
            return ruled(finding, version)
    return None


def _are_values_certain(case: Examination, version: Version) -> bool:
    """A value given earlier counts against a figure only if it can be no other."""
    if not version.rules or case.is_declared_claim:
        return True
    passage, figure = case.passage, figure_of(case.written.right)
    if figure is None or figure.value in (0, 1) or passage.is_supposed:
        return False
    if case.is_first and is_name(case.written.left):
        # Unless it goes straight on from the formula before, it gives the name a new value.
        first = version.rules[0]
        is_fresh = any(rule.source.chain == case.chain - 1 for rule in version.rules)
        goes_on = passage.follows_at_once and passage.is_display
        is_call = isinstance(first.head, tree.Apply) and passage.cue == "concludes"
        if not (is_fresh and atoms(first.value) and (goes_on or is_call)):
            return False
    elif case.is_first and passage.cue != "concludes":
        return False
    return all(_is_sole_value(case, rule) for rule in version.rules)


def _is_sole_value(case: Examination, rule: Rule) -> bool:
    source = rule.source
    if source.is_declared or rule.is_solved or source.chain == case.chain - 1:
        return source.is_declared or not rule.is_solved
    rivals = {
        other.value
        for other in case.facts.rules.get(own_atom(rule.head), ())
        if other.head == rule.head and bool(atoms(other.value)) == bool(atoms(rule.value))
    }
    # A single letter gets other values in the prose, which we do not read.
    is_near = source.scene == case.passage.scene and case.chain - source.chain < 5
    is_word = stem(own_atom(rule.head)) in case.usual.usage.notation.words
    return (
        isinstance(rule.head, Symbol | tree.Indexed)
        and rivals == {rule.value}
        and (is_near or is_word)
    )


def _confirmed(case: Examination, link: Relation, sample: Sample) -> Sample | None:
    """The failing sample, with its derivatives enclosed rather than estimated."""
    if not has(link, tree.Derivative):
        return sample
    from derivations.writeups.judging.slopes import without_derivatives

    try:
        left, right = (without_derivatives(side, sample.world.setting) for side in children(link))
    except Unsupported:
        return None
    case.bench.analyses += 2
    exact = case.bench.sample(Relation(link.operator, left, right), sample.world)
    return exact if exact.outcome is Outcome.FAILS else None


def _wrong_formula(case: Examination) -> Ruling | None:
    mistake = case.mistake()
    if not mistake and case.is_declared_claim and (sample := case.failure(case.usual)):
        mistake = Mistake(case.usual, sample, "", case.correction(case.usual))
    if not mistake:
        return None
    version, link = mistake.version, mistake.version.link
    if (sample := _confirmed(case, link, mistake.sample)) is None:
        return None
    if not case.is_declared_claim:
        if excused(case, mistake):
            return None
        if (
            not atoms(link)
            and not has(link, nodes.Matrix)
            and allowance(case.link, link, version.usage)
        ):
            return None
        if has_decimals(link) and mistake.correction is None:
            return None  # Its coefficients may have been rounded.
    values = case.bench.values_used(link, sample.world)
    witness = {
        name: x if isinstance(x, Fraction) else shown(x) for name, x in sorted(values.items())
    }
    for call in nodes_of(link, tree.Apply):
        letters = tuple(Symbol(f"t{k or ''}") for k in range(len(call.arguments)))
        witness[str(tree.Apply(call.function, letters))] = str(
            sample_function(call.function, letters)
        )
    left, right = ("no real value" if x is None else shown(x) for x in (sample.left, sample.right))
    how = "the sides differ" + f"; {mistake.why}" * bool(mistake.why)
    finding = Finding(
        Verdict.REFUTED, how, witness=witness, sides=(left, right), suggestion=mistake.correction
    )
    return ruled(finding, version)
