"""Against a server that the tests start on this machine."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sample_files import HOUSE, file_of

import sketchwise as sw
from sketchwise.core.files import cache_folder

ROW = b'{"word": "ice cream", "drawing": [[[0, 9], [0, 4]]]}\n'


@pytest.fixture(autouse=True)
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            content = served.files.get(self.path, b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + served.missing_bytes))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked, served.missing_bytes = {"/quickdraw/ice%20cream.ndjson": ROW}, [], 0
        monkeypatch.setenv("SKETCHWISE_MIRROR", f"http://127.0.0.1:{served.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


def cached():
    return [path.name for path in cache_folder().rglob("*") if path.is_file()]


def test_a_class_is_downloaded_once(run, server):
    done = run("fetch", "quickdraw/ice cream")
    assert (done.status, "CC BY 4.0" in done.err) == (0, True)
    assert str(sw.fetch("quickdraw:ice_cream")) == done.out.strip()
    assert sw.read(done.out.strip()).labels == ["ice cream"]
    assert len(server.asked) == 1


def test_a_terminal_shows_progress(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    sw.fetch("quickdraw/ice cream")
    assert f"{len(ROW)}/{len(ROW)} bytes" in capsys.readouterr().err


def test_tu_berlin_is_read_in_its_archive(server):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("svg/house/1.svg", file_of("svg", HOUSE))
        archive.writestr("svg/filelist.txt", "house/1.svg")
    server.files["/tu-berlin-svg.zip"] = packed.getvalue()
    assert sw.read(sw.fetch("tu-berlin-svg")).labels == ["house"]


def test_only_sketchys_sketches_are_kept(server):
    py7zr = pytest.importorskip("py7zr")
    with py7zr.SevenZipFile(packed := io.BytesIO(), "w") as archive:
        for folder in "sketch/tx_000000000000", "sketch/tx_000100000000", "photo/tx_000000000000":
            archive.writestr(file_of("png", HOUSE), f"256x256/{folder}/car_(sedan)/n1_2-3.png")
    server.files["/sketchy.7z"] = packed.getvalue()
    assert sw.read(sw.fetch("sketchy")).labels == ["car_(sedan)"]
    assert cached() == ["sketchy.zip"]


def test_a_failed_download_leaves_nothing_in_the_cache(run, server):
    server.files["/tu-berlin.zip"] = b"<html>Try later</html>"
    assert "something other than the data set" in run("fetch", "tu-berlin").err
    assert "no class 'unicorn'" in run("fetch", "quickdraw/unicorn").err
    server.missing_bytes = 100
    done = run("fetch", "quickdraw/ice cream")
    assert (done.status, "could not download" in done.err, cached()) == (1, True, [])


@pytest.mark.parametrize("name", ["mnist", "quickdraw", "quickdraw/../cat", "tu-berlin/cat"])
def test_an_unknown_name_is_a_wrong_call(run, server, name):
    done = run("fetch", name)
    assert (done.status, "quickdraw/CLASS" in done.err, server.asked) == (2, True, [])
