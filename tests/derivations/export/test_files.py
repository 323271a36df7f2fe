import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from derivations import InvalidInput
from derivations.export.folder import write_exports

TEXT = ["tex", "md", "html"]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def without(report, name):
    kept = tuple(block for block in report.blocks if getattr(block, "id", "") != name)
    return replace(report, blocks=kept, findings=tuple(f for f in report.findings if f.id != name))


def test_main_files_are_at_the_top_and_the_rest_in_a_folder(report, tmp_path):
    paths = [p.relative_to(tmp_path).as_posix() for p in write_exports([report], TEXT, tmp_path)]
    assert paths[:4] == ["notes.tex", "notes.md", "notes.html", "notes/values.tex"]
    assert paths[4:] == [f"notes/claims/{finding.id}.tex" for finding in report.findings]
    assert set(contents(tmp_path)) == set(map(Path, paths))


def test_two_builds_are_the_same_and_the_second_touches_nothing(report, tmp_path):
    first = write_exports([report], TEXT, tmp_path / "a")
    write_exports([report], TEXT, tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    os.utime(first[0], (1, 1))
    write_exports([report], TEXT, tmp_path / "a")
    assert first[0].stat().st_mtime == 1


def test_checking_names_what_is_missing_changed_or_left_over(report, tmp_path):
    assert write_exports([report], ["md"], tmp_path, check_only=True) == [tmp_path / "notes.md"]
    assert not contents(tmp_path)
    article, *_ = write_exports([report], ["tex"], tmp_path)
    article.write_bytes(article.read_bytes().replace(b"\n", b"\r\n"))
    assert write_exports([report], ["tex"], tmp_path, check_only=True) == []
    stale = write_exports([without(report, "gauss")], ["tex"], tmp_path, check_only=True)
    assert stale == [article, tmp_path / "notes/claims/gauss.tex"]


def test_only_its_own_stale_fragments_are_removed(report, tmp_path):
    write_exports([report], ["tex"], tmp_path)
    claims = tmp_path / "notes/claims"
    (claims / "my-copy.tex").write_bytes((claims / "gauss.tex").read_bytes())
    write_exports([without(report, "gauss")], ["tex"], tmp_path)
    assert not (claims / "gauss.tex").exists()
    assert (claims / "my-copy.tex").exists()


@pytest.mark.parametrize("name", ["notes.tex", "notes.html", "notes/claims/gauss.tex", "notes"])
def test_a_users_file_stops_the_whole_build(report, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InvalidInput, match=r"not generated|not a folder"):
        write_exports([report], TEXT, tmp_path)
    assert contents(tmp_path) == {Path(name): b"mine"}


def test_a_file_being_checked_is_kept_even_if_a_build_wrote_it(report, writeup, tmp_path):
    article, *_ = write_exports([report], ["tex"], tmp_path)
    before = article.read_bytes()
    with pytest.raises(InvalidInput, match="being checked"):
        write_exports(
            [replace(writeup, target="notes.tex", sources=(str(article),))], ["tex"], tmp_path
        )
    assert article.read_bytes() == before


def test_clashing_names_are_refused(report, tmp_path):
    with pytest.raises(InvalidInput, match="both be written"):
        write_exports([report, replace(report, target="other/Notes.md")], ["md"], tmp_path)
    twins = tuple(replace(report["gauss"], id=name) for name in ("a", "A"))
    with pytest.raises(InvalidInput, match="differ only in case"):
        write_exports([replace(report, findings=twins, blocks=())], ["tex"], tmp_path)


def test_two_figures_cannot_share_an_id(illustrated, tmp_path):
    with pytest.raises(InvalidInput, match="two figures called steps"):
        write_exports([replace(illustrated, blocks=illustrated.blocks * 2)], ["md"], tmp_path)


def test_ids_stay_inside_the_folder(report, tmp_path):
    findings = tuple(replace(report["gauss"], id=name) for name in ("../../x", "/x", "..", "nul"))
    write_exports([replace(report, findings=findings, blocks=())], ["tex"], tmp_path / "a/b")
    assert len(list(tmp_path.glob("a/b/notes/claims/*.tex"))) == 4
    assert len(contents(tmp_path)) == 6


def test_a_failed_write_is_explained_and_leaves_the_old_file(report, tmp_path, monkeypatch):
    write_exports([report], ["md"], tmp_path)
    before = contents(tmp_path)

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(InvalidInput, match="Permission denied"):
        write_exports([replace(report, title="New")], ["md"], tmp_path)
    assert contents(tmp_path) == before


def test_builds_at_once_leave_whole_files(report, tmp_path):
    write_exports([report], ["tex"], tmp_path / "alone")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: write_exports([report], ["tex"], tmp_path / "shared"), range(4)))
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")


def test_an_unknown_format_is_named(report, tmp_path):
    with pytest.raises(InvalidInput, match="'docx'; choose from tex, pdf, md, html"):
        write_exports([report], ["docx"], tmp_path)


def test_without_tex_it_says_what_to_install(report, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InvalidInput, match="latexmk texlive-latex-recommended"):
        write_exports([report], ["pdf"], tmp_path)
