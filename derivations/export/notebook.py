"""What Jupyter shows for reports, findings and numbers."""

from derivations.export import html
from derivations.export.article import document_of
from derivations.export.article_parts import Display, Document
from derivations.export.findings import claim_of
from derivations.export.markdown_page import aligned
from derivations.export.pictures import draw_all, picture_file
from derivations.model.report import Finding, Report


def report_html(report: Report) -> str:
    document = document_of(report)
    files = {
        document.picture_path(picture, "svg"): picture_file(picture, document.names, "svg")
        for picture in document.pictures
    }
    return html.article(document, dict(zip(files, draw_all(files), strict=True)))


def finding_html(finding: Finding) -> str:
    return html.article(Document("", "", (), (claim_of(finding),), {}, {}), {})


def finding_latex(finding: Finding) -> str | None:
    """For a notebook that is converted to PDF. A claim in words has none."""
    rows = [
        row for part in claim_of(finding).body if isinstance(part, Display) for row in part.rows
    ]
    return f"$${aligned(rows, {})}$$" if rows else None
