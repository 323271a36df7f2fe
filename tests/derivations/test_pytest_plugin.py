import subprocess
import sys


def test_claims_have_unique_ids_and_are_selected_as_tests_are(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nderive_targets = notes\n")
    (tmp_path / "test_other.py").write_text("def test_other(): pass\n")
    (tmp_path / "notes").mkdir()
    for name in ("a", "b"):
        (tmp_path / f"notes/{name}.md").write_text("$$1 + 1 = 2$$\n")

    def collected(*arguments):
        command = [sys.executable, "-m", "pytest", "--collect-only", "-q", *arguments]
        output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        return sorted(line for line in output.splitlines() if "::" in line)

    first, second, other = collected()
    assert (first.partition("::")[0], second.partition("::")[0]) == ("notes/a.md", "notes/b.md")
    assert collected(second) == [second]
    assert collected("test_other.py") == [other]
