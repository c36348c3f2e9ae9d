import pytest
from regretproof.errors import InputError
from regretproof.files import (
    read_text,
    write_whole,
    writing,
)


def test_text_loses_its_byte_order_mark_and_carriage_returns(tmp_path):
    write_whole(tmp_path / "new" / "a", b"\xef\xbb\xbfa\r\nb\rc")
    assert read_text(tmp_path / "new" / "a") == "a\nb\nc"
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["a"]


@pytest.mark.parametrize(
    ("content", "message"), [(b"a\n\xe9", "a:2: is not UTF-8"), (b"12345", "limit of 4 bytes")]
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a", max_bytes=4)


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    report = tmp_path / "file" / "report.html"
    with pytest.raises(InputError, match="html: cannot be written"), writing(report):
        write_whole(report, b"")
