import io
import json
import shutil
import wave
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from drawn_parts import figure
from drawn_symbols import symbols

import sketchwise as sw
from sketchwise.formats.rows import row_of

FACE = row_of(figure("face"))
BOX = {"drawing": [[[0, 90, 90, 0, 0], [0, 0, 60, 60, 0]]]}


def upload(name, content):
    return {"files": {"file": (name, content)}}


@pytest.mark.parametrize(
    ("route", "options"),
    [
        ("recognize", {}),
        ("recognize", {"top": 2, "labels": "cat, face,sun"}),
        ("segment", {}),
        ("tidy", {"grid": "10", "width": "80mm", "sensitivity": 0.8}),
        ("explain", {"label": "cat"}),
    ],
)
def test_a_row_and_an_upload_get_the_commands_answer(api, run, tmp_path, route, options):
    (path := tmp_path / "face.ndjson").write_text(json.dumps(FACE))
    [wanted] = run(route, path, "--json", *(f"--{name}={value}" for name, value in options.items())).rows
    assert api.post(route, params=options, json=FACE).json() == wanted
    assert api.post(route, params=options, **upload(path.name, path.read_bytes())).json() == wanted


def test_labels_given_twice_add_up(api):
    guesses = api.post("recognize?labels=cat,sun&labels=square", json=BOX).json()["guesses"]
    assert sorted(guess["label"] for guess in guesses) == ["cat", "square", "sun"]


def test_each_of_many_clients_gets_its_own_answer(api):
    def ask(at):
        row = {"drawing": []} if at % 5 == 0 else row_of(sketches[at])
        return api.post("recognize", params={"top": 1 + at % 2}, json=row).json()

    sketches = symbols(12)
    with ThreadPoolExecutor(16) as pool:
        for at, reply in enumerate(pool.map(ask, range(len(sketches)))):
            if at % 5 == 0:
                assert "no ink" in reply["error"]
            else:
                wanted = sw.recognize(sketches[at], top=1 + at % 2).to_json()
                assert reply == wanted | {"guesses": [pytest.approx(guess, abs=1e-5) for guess in wanted["guesses"]]}


def test_a_picture_is_traced_and_named_without_its_folder(api):
    picture = api.post("convert?format=png", json=BOX).content
    result = api.post("tidy", **upload("../scans\\box.png", picture)).json()
    assert (result["id"], [shape["kind"] for shape in result["shapes"]]) == ("box.png", ["rectangle"])


@pytest.mark.parametrize("name", ["svg", "dxf", "png"])
def test_a_download_is_what_the_library_writes(api, tmp_path, name):
    sw.tidy(figure("face")).save(path := tmp_path / f"tidied.{name}")
    reply = api.post("tidy", params={"format": name}, json=FACE)
    assert reply.headers["content-disposition"] == f'attachment; filename="{path.name}"'
    if name == "dxf":  # its header holds the time
        assert reply.text.partition("ENTITIES")[2][:2000] == path.read_text().partition("ENTITIES")[2][:2000]
    else:
        assert reply.content == path.read_bytes()


def test_a_file_of_several_needs_an_index(api):
    rows = "\n".join([json.dumps(FACE), "{", json.dumps(BOX)]).encode()
    assert "index" in api.post("tidy", **upload("a.ndjson", rows)).json()["error"]
    assert api.post("tidy?index=2", **upload("a.ndjson", rows)).json()["shapes"][0]["kind"] == "rectangle"
    read = api.post("read?count=2", **upload("a.ndjson", rows)).json()
    assert (read["sketches"][0], read["more"]) == (FACE, True)
    assert read["sketches"][1]["error"].startswith("a.ndjson:2")


def test_reading_says_what_it_left_out(api):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0L9 9" stroke="red"/><text>hi</text></svg>'
    assert "text" in api.post("read", **upload("a.svg", svg)).json()["notes"][0]


def test_a_zip_is_read_as_the_command_reads_it(api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("lamp.zip", "w") as archive:
        for name in "a.json", "b.zip", "flag/c.json":
            archive.writestr(name, json.dumps(BOX))
    read = api.post("read?count=9", **upload("lamp.zip", (tmp_path / "lamp.zip").read_bytes())).json()
    assert read["sketches"] == list(map(row_of, sw.read("lamp.zip")))
    assert [row["word"] for row in read["sketches"]] == ["lamp", "flag"]
    assert read["notes"][0].startswith("lamp.zip/b.zip: left out")


def test_sound_and_finishing(api):
    with wave.open(io.BytesIO(api.post("sonify?seconds=0.5", json=BOX).content)) as sound:
        assert sound.getnframes() == sound.getframerate() / 2
    assert api.post("generate?label=cat&seed=3").json() == {"sketches": [row_of(sw.generate("cat", seed=3)[0])]}
    [finished] = api.post("generate?label=house&seed=3", json=BOX).json()["sketches"]
    assert finished["drawing"][0] == BOX["drawing"][0]
    assert "house" in api.get("labels?job=generate").json()["labels"]


def test_teaching_from_a_zip_to_a_model_that_the_library_opens(api, tmp_path):
    for sketch in symbols(3, names=("lamp", "flag")):
        sw.write(sketch.replace(label=None), tmp_path / "symbols" / sketch.label / f"{sketch.id}.json")
    with open(shutil.make_archive(tmp_path / "symbols", "zip", tmp_path / "symbols"), "rb") as file:  # noqa: PTH123
        taught = api.post("train", **upload("symbols.zip", file)).json()
    assert api.get("labels", params={"model": taught["model"]}).json()["labels"] == taught["labels"] == ["flag", "lamp"]
    lamp = symbols(1, seed=5)[0]
    answer = api.post("recognize", params={"model": taught["model"]}, json=row_of(lamp)).json()
    assert answer["guesses"][0]["label"] == "lamp"
    assert "lamp" in api.post("explain", params={"model": taught["model"]}, json=row_of(lamp)).json()["sentence"]

    zipfile.ZipFile(io.BytesIO(api.get(f"models/{taught['model']}").content)).extractall(tmp_path)
    assert sw.recognize(lamp, tmp_path / "my-model").to_json() == answer
    assert api.delete(f"models/{taught['model']}").status_code == 204
    assert api.get(f"models/{taught['model']}").status_code == 404


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("tidy", {"content": b"{"}, 422, "JSON is broken"),
        ("tidy", {}, 422, "empty"),
        ("tidy", {"json": {"drawing": []}}, 422, "no ink"),
        ("tidy", {"content": b'{"drawing": [[[0, NaN], [0, 1]]]}'}, 422, "NaN"),
        ("tidy", {"content": b"[" * 300 + b"]" * 300}, 413, "nested"),
        ("tidy", upload("a.png", b"no picture"), 422, "a.png: not a picture"),
        ("tidy", upload("a.zip", b"no archive"), 422, "a.zip: it is not a zip"),
        ("tidy", upload("a.txt", b"words"), 422, "not a kind of file"),
        ("tidy", {"files": {"photo": ("a.png", b"")}}, 422, '"file"'),
        ("tidy", {"content": b"x", "headers": {"content-type": "multipart/form-data"}}, 422, "form is damaged"),
        ("tidy?sensitivity=2", {"json": BOX}, 422, "sensitivity"),
        ("tidy?shapes_only=true&format=ndjson", {"json": {"drawing": [[[1], [1]]]}}, 422, "has shapes"),
        ("convert?format=svg", {"json": BOX | {"mm_per_unit": 10**400}}, 422, "mm_per_unit"),
        ("tidy?width=wide", {"json": BOX}, 422, "width"),
        ("recognize?labels=cta", {"json": BOX}, 422, "did you mean 'cat'"),
        ("convert?format=svg", {"json": [BOX, BOX]}, 422, "holds one sketch"),
        ("train", {"json": [FACE, FACE]}, 422, "only one class"),
        ("train", {"json": [FACE, {}]}, 422, "row 1"),
        ("nothing", {}, 404, "/openapi.json"),
    ],
)
def test_bad_input_is_refused_in_words(api, route, body, status, words):
    reply = api.post(route, **body)
    assert reply.status_code == status
    assert words in reply.json()["error"]


def test_no_option_names_a_path(api, server, tmp_path):
    sw.load_model().save(tmp_path / "model")
    assert api.post("recognize", params={"model": str(tmp_path / "model")}, json=BOX).status_code == 404
    for route, option in ("segment", "params"), ("explain", "parts"), ("generate", "model"), ("train", "checkpoints"):
        assert "no such option" in api.post(route, params={option: str(tmp_path)}, json=BOX).json()["error"]
    assert api.get(f"{server}/page/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://example.org"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"host": "example.org", "origin": "http://example.org"},
    ],
)
def test_other_websites_are_refused(api, headers):
    for reply in api.get("health", headers=headers), api.post("train", headers=headers, content=b"[]"):
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


def test_an_allowed_origin_and_a_link_get_through(api, server):
    friend = {"origin": "http://localhost:5173", "sec-fetch-site": "cross-site"}
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "content-type"}
    for reply in api.options("tidy", headers=friend | asking), api.post("tidy", headers=friend, json=BOX):
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, friend["origin"])
    page = api.get(server, headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_a_file_with_no_name_goes_by_its_media_type(api):
    picture = api.post("convert?format=png", json=BOX).content
    wanted = api.post("recognize", **upload("a.png", picture)).json()["guesses"]
    assert api.post("recognize", files={"file": ("blob", picture, "image/png")}).json()["guesses"] == wanted
    assert api.post("recognize", content=picture, headers={"content-type": "image/png"}).json()["guesses"] == wanted


def test_an_option_in_the_form_is_not_passed_over(api):
    file = upload("a.json", json.dumps(BOX))
    assert "?width=" in api.post("tidy", data={"width": "80mm"}, **file).json()["error"]
    assert api.post("tidy", data={"submit": "Send"}, **file).status_code == 200
