"""Reports each claim of a derivation or write-up as a test: `pytest --derive TARGET`."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from derivations.model.report import Finding

_WANTED = pytest.StashKey[dict[str, set[str]]]()
"""Each target to check, with the ids that were picked from it. An empty id picks all."""


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "A derivation or write-up whose claims are run as tests."
    parser.addoption("--derive", action="append", default=[], metavar="TARGET", help=about)
    parser.addini("derive_targets", about, type="args")


def pytest_sessionstart(session: pytest.Session) -> None:
    """Configured targets are selected as test files are. Ours are taken out of the arguments."""
    config = session.config
    here = config.invocation_params.dir
    configured = [_located(target, config.rootpath) for target in config.getini("derive_targets")]
    asked = [_located(target, here) for target in config.getoption("derive")]
    wanted = config.stash[_WANTED] = {target: {""} for target in asked}
    if not configured and not asked:
        return
    from derivations.writeups.reading.files import SUFFIXES

    if config.args_source != config.ArgsSource.ARGS:
        wanted |= {target: {""} for target in configured}
        return
    picked: dict[str, set[str]] = {}
    for argument in list(config.args):
        name, _, claim_id = argument.partition("::")
        path = Path(located := _located(name, here))
        is_inside = any(path.is_relative_to(target) for target in (*configured, *asked))
        if path.is_dir():
            picked |= {target: {""} for target in configured if Path(target).is_relative_to(path)}
        elif located in (*configured, *asked) or (is_inside and path.suffix.lower() in SUFFIXES):
            picked.setdefault(located, set()).add(claim_id)
            config.args.remove(argument)
    wanted |= picked


def _located(target: str, folder: Path) -> str:
    """A built-in keeps its name."""
    return os.path.abspath(folder / target) if (folder / target).exists() else target


@pytest.hookimpl(hookwrapper=True)  # The newer `wrapper` would crash any run under an old pluggy.
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    if isinstance(collector, pytest.Session):
        for target, ids in collector.config.stash[_WANTED].items():
            name = _node_name(target, collector.config)
            outcome.get_result().result.append(
                Target.from_parent(collector, name=name, nodeid=name, target=target, ids=ids)
            )


def _node_name(target: str, config: pytest.Config) -> str:
    path = Path(target)
    return (
        path.relative_to(config.rootpath) if path.is_relative_to(config.rootpath) else path
    ).as_posix()


class Target(pytest.Collector):
    def __init__(self, *, target: str, ids: set[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.target, self.ids = target, ids

    def collect(self) -> Iterator[Claim]:
        from derivations.checking import check_all
        from derivations.model.messages import InvalidInput
        from derivations.model.options import Options

        reports, missing = check_all([self.target], Options()), self.ids - {""}
        for report in reports:
            if isinstance(report, InvalidInput):
                raise self.CollectError(str(report))
            if not report.findings and not report.is_writeup:
                raise self.CollectError(f"{report.target} has no claims")
            file = _node_name(report.target, self.config) if report.is_writeup else self.nodeid
            prefix = f"{report.target}/" if len(reports) > 1 and not report.is_writeup else ""
            unsettled = {finding.id for finding in report.unsettled}
            listed = unsettled | {gap.id for gap in report.gaps}
            for finding in report.findings:
                name = prefix + finding.id
                missing.discard(name)
                if self.ids & {"", name} and (
                    not report.is_writeup or finding.verdict != "skipped" or finding.id in listed
                ):
                    yield Claim.from_parent(
                        self,
                        name=name,
                        nodeid=f"{file}::{name}",
                        finding=finding,
                        is_unsettled=finding.id in unsettled,
                    )
        if missing:
            raise self.CollectError(f"{self.nodeid} has no claim called {min(missing)}")


class Claim(pytest.Item):
    def __init__(self, *, finding: Finding, is_unsettled: bool, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.finding, self.is_unsettled = finding, is_unsettled

    def runtest(self) -> None:
        from derivations.export.evidence import claim_as_written, evidence

        finding, step = self.finding, self.finding.decisive
        if self.is_unsettled:
            declared = ", though declared an erratum" if finding.erratum else ""
            lines = [f"{finding.place}: {finding.verdict}{declared}: {claim_as_written(step)}"]
            lines += [f"  {label}: {text}" for label, text in evidence(step)]
            pytest.fail("\n".join(lines), pytrace=False)
        if finding.verdict == "refuted":
            pytest.xfail(f"a declared erratum: {finding.how}")
        if finding.is_open:
            pytest.skip(finding.how)

    def reportinfo(self) -> tuple[str | Path, int, str]:
        place = self.finding.place
        return (place.path, place.line - 1, self.name) if place else (self.path, 0, self.name)
