"""Reports each claim of a derivation or write-up as a test: `pytest --derive TARGET`."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from derivations.model.report import Finding


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "A derivation or write-up whose claims are run as tests."
    parser.addoption("--derive", action="append", default=[], metavar="TARGET", help=about)
    parser.addini("derive_targets", about, type="args")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session):
        config = collector.config
        configured = [
            str(config.rootpath / target) if (config.rootpath / target).exists() else target
            for target in config.getini("derive_targets")
        ]
        for target in dict.fromkeys([*configured, *config.getoption("derive")]):
            name = str(Path(target)).removeprefix(str(config.rootpath)).lstrip("/\\")
            report.result.append(
                Target.from_parent(collector, name=name, nodeid=name, target=target)
            )
    return report


class Target(pytest.Collector):
    def __init__(self, *, target: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.target = target

    def collect(self) -> Iterator[Claim]:
        from derivations.checking import check
        from derivations.model.messages import InvalidInput

        try:
            report = check(self.target)
        except InvalidInput as error:
            raise self.CollectError(str(error)) from None
        for finding in report.findings:
            if not report.is_writeup or finding.verdict != "skipped":
                yield Claim.from_parent(
                    self, name=finding.id, finding=finding, must_be_decided=not report.is_writeup
                )


class Claim(pytest.Item):
    def __init__(self, *, finding: Finding, must_be_decided: bool, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.finding, self.must_be_decided = finding, must_be_decided

    def runtest(self) -> None:
        from derivations.export.evidence import evidence

        finding, step = self.finding, self.finding.decisive
        if finding.failed or (finding.verdict == "undecided" and self.must_be_decided):
            declared = ", though declared an erratum" if finding.erratum else ""
            lines = [f"{finding.place}: {finding.verdict}{declared}: {step.claim}"]
            lines += [f"  {label}: {text}" for label, text in evidence(step)]
            pytest.fail("\n".join(lines), pytrace=False)
        if finding.verdict == "refuted":
            pytest.xfail(f"a declared erratum: {finding.how}")
        if finding.verdict in ("skipped", "undecided"):
            pytest.skip(finding.how)

    def reportinfo(self) -> tuple[str | Path, int, str]:
        place = self.finding.place
        return (place.path, place.line - 1, self.name) if place else (self.path, 0, self.name)
