import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from regretproof.errors import InputError
from regretproof.files import (
    read_text,
    write_output,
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


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.toml", None), ("a.toml", "x = 1"), ("notes", "mine"), ("pom.xml", "<project/>"), ("a.THM", None)],
)
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_file_of_another_kind_is_not_overwritten(tmp_path, name, content, is_linked):
    file, link = tmp_path / name, tmp_path / "link.xml"
    link.symlink_to(file)
    if content:
        file.write_text(content)
    with pytest.raises(InputError, match="another kind"):
        write_output(link if is_linked else file, b"<testsuites/>", ".xml")
    assert (file.read_text() if file.exists() else None) == content


@pytest.mark.parametrize(("name", "old"), [("out", "<testsuites tests='1'/>"), ("out", ""), ("a.xml", "cut")])
def test_earlier_output_is_replaced_through_a_link_and_keeps_its_mode(tmp_path, name, old):
    file, link = tmp_path / name, tmp_path / "link"
    file.write_text(old)
    file.chmod(0o640)
    link.symlink_to(file)
    write_output(link, b"<testsuites/>", ".xml")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "<testsuites/>",
        0o640,
    )


def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as threads:
        heard = threads.submit(pipe.read_bytes)
        write_output(pipe, b"<testsuites/>", ".xml")
        assert heard.result() == b"<testsuites/>" and pipe.is_fifo()
