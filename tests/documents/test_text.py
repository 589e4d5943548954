import pytest

from salt_transformer.documents import text as files
from salt_transformer.drafts import write_new
from salt_transformer.model.errors import UsageError


@pytest.mark.parametrize("block_bytes", [1, 2, 3, 7, 1000])
def test_blocks_are_whole_lines_wherever_a_read_ends(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    text = "Ŋŋenda 🌧\r\n\r\nold Mac\rline\nno end"
    (tmp_path / "in.txt").write_bytes(text.encode("utf-8-sig"))
    blocks = list(files.read_blocks(tmp_path / "in.txt"))
    assert [line for block in blocks for line in block.splitlines(keepends=True)] == text.splitlines(keepends=True)


def test_a_fault_at_the_end_of_a_file_is_found_before_any_work(tmp_path):
    (tmp_path / "in.txt").write_bytes(b"Rain fell.\n" * 50_000 + b"\xe9")
    with pytest.raises(UsageError, match="not UTF-8"):
        files.read_blocks(tmp_path / "in.txt")


def test_a_line_past_the_limit_is_refused(tmp_path):
    (tmp_path / "in.txt").write_bytes(b"a" * (files.LONGEST_LINE + 1))
    with pytest.raises(UsageError, match="line of over 10,000,000"):
        files.read_blocks(tmp_path / "in.txt")


def test_a_failure_leaves_no_output(tmp_path):
    def blocks():
        yield b"Half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_new(blocks(), tmp_path / "out.txt")
    assert list(tmp_path.iterdir()) == []
