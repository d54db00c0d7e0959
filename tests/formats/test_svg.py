import numpy as np
import pytest
from numpy.testing import assert_allclose

from sketchwise.core.errors import InputError, LimitError, NoInkError
from sketchwise.formats import curves, svg
from sketchwise.formats.sources import Source

PEN = 'stroke="black" fill="none"'
LINE = '<path d="M0 0L10 0" stroke="black"/>'


def read(body, root='viewBox="0 0 300 300"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    (sketch,) = svg.read(Source.of_bytes("a.svg", f"<svg {spaces} {root}>{body}</svg>".encode()))
    return sketch


def strays(points, line):
    """How far the furthest of the points lies from the line."""
    line = np.array(line, float)
    dense = curves.sampled(line, np.linspace(0, curves.distances_along(line)[-1], 3000))
    return np.linalg.norm(np.array(points)[:, None] - dense, axis=2).min(1).max()


@pytest.mark.parametrize(
    ("d", "strokes"),
    [
        ("M1,2 3,4l1-1h2v.5.5", [[(1, 2), (3, 4), (4, 3), (6, 3), (6, 3.5), (6, 4)]]),
        ("m1 1 1e1 0V5H1zl0-1", [[(1, 1), (11, 1), (11, 5), (1, 5), (1, 1)], [(1, 1), (1, 0)]]),
        ("M9 9M1 1L2 2m1 1 1e-1 1", [[(1, 1), (2, 2)], [(3, 3), (3.1, 4)]]),
        ("M20 10h0M5 5z", [[(20, 10)], [(5, 5)]]),
        ("M0 0A0 5 0 0 0 4 4", [[(0, 0), (4, 4)]]),
    ],
)
def test_straight_path_commands(d, strokes):
    for got, wanted in zip(read(f'<path d="{d}" {PEN}/>').strokes, strokes, strict=True):
        assert_allclose(got, wanted)


@pytest.mark.parametrize(
    ("d", "through"),
    [
        ("M0 0C0 80 100 80 100 0s100-80 100 0", [(50, 60), (150, -60), (200, 0)]),
        ("M0 0Q50 100 100 0T200 0t100 0", [(50, 50), (150, -50), (250, 50)]),
        ("M0 0Q50 100 100 0S200 0 200 0", [(120, 0)]),
        ("M50 0A50 50 0 0 1 0 50", [(35.355, 35.355)]),
        ("M50 0a50 50 0 10-50 50", [(0, -50), (-50, 0)]),
        ("M0 0A1 1 0 0 1 100 0", [(50, -50)]),
        ("M0-100A100 50 90 0 1 0 100", [(50, 0)]),
    ],
)
def test_curves_pass_where_they_should(d, through):
    assert strays(through, read(f'<path d="{d}" {PEN}/>').strokes[0]) < 0.12


@pytest.mark.parametrize(
    ("shape", "bounds"),
    [
        ('rect x="10%" y="5" width="40" height="1in" rx="4"', (30, 5, 70, 101)),
        ('circle cx="50" cy="60" r="20"', (30, 40, 70, 80)),
        ('ellipse rx="30" ry="10" transform="rotate(90)"', (-10, -30, 10, 30)),
        ('line x1="1" y1="2" x2="3" y2="4" transform="translate(10) scale(2,3)"', (12, 6, 16, 12)),
        ('polygon points="0,0 10,0 10,10" transform="rotate(180 10 10)"', (10, 10, 20, 20)),
        ('polyline points="0 0 0 10" transform="skewX(45),matrix(1 0 0 1 5 0)"', (5, 0, 15, 10)),
        ('line x2="10" style="transform: translate(5px, 0) rotate(0.25turn)"', (5, 0, 5, 10)),
    ],
)
def test_basic_shapes_and_transforms(shape, bounds):
    assert_allclose(read(f"<{shape} {PEN}/>").bounds, bounds, atol=1e-9)


@pytest.mark.parametrize(
    ("root", "mm_per_unit"),
    [
        ('viewBox="100 -50 200 100" width="100mm" height="50mm"', 0.5),
        ('viewBox="0 0 200 100" width="10cm" height="2cm"', 0.2),
        ('viewBox="0 0 72 72" height="72pt"', 25.4 / 72),
        ('width="4in" height="4in"', 25.4 / 96),
        ('viewBox="0 0 200 100" width="400px" height="100%"', None),
        ("", None),
    ],
)
def test_real_size(root, mm_per_unit):
    sketch = read(LINE, root)
    assert sketch.mm_per_unit == pytest.approx(mm_per_unit) and sketch.bounds == (0, 0, 10, 0)


def test_a_stretched_page_gets_square_units():
    root = 'viewBox="0 0 10 10" width="10mm" height="20mm" preserveAspectRatio="none"'
    assert_allclose(read(f'<rect width="5" height="5" {PEN}/>', root).bounds, (0, 0, 5, 10))


def test_styles_cascade():
    sheet = """<style>/* a {} */ @media print { path { stroke: pink } } path { stroke: red } .a { stroke: blue }
        g > .a.b, #c { stroke: lime; stroke-width: 2 } svg .d { stroke: teal !important } a:hover { stroke: pink }
        </style>"""
    paths = ['stroke="black"', 'class="a"', 'class="b a"', 'id="c" style="stroke:currentColor;stroke-opacity:.5"']
    body = "".join(f'<path d="M0 0L9 9" {given}/>' for given in [*paths, 'class="d" style="stroke:red"'])
    sketch = read(f'{sheet}<g color="rgb(0%, 0%, 50.2%)" transform="scale(3)">{body}</g><path class="a b" d="M0 0h1"/>')
    assert sketch.colors == ("#ff0000", "#0000ff", "#00ff00", "#00008080", "#008080", "#0000ff")
    assert sketch.widths == (3, 3, 6, 6, 3, 1)


def test_what_is_not_seen_is_not_ink():
    hiders = [
        'g display="none"',
        'g style="opacity:0"',
        'g visibility="hidden"',
        'g stroke-width="0"',
        "defs",
        "symbol",
    ]
    body = "".join(f"<{tag}>{LINE}</{tag.split()[0]}>" for tag in [*hiders, "clipPath", "mask", "pattern"])
    shown = '<g visibility="hidden"><path visibility="visible" d="M1 1h1" stroke="red"/></g>'
    background = '<rect width="100%" height="100%" fill="#fe9"/><rect width="300" height="300" fill-opacity="0"/>'
    assert read(background + body + shown).colors == ("#ff0000",)
    with pytest.raises(NoInkError):
        read(background + body)


def test_use_symbols_and_nested_pages():
    body = f"""<symbol id="s" viewBox="0 0 10 10">{LINE}</symbol><use href="#s" x="5" width="40" height="20"/>
        <g id="loop"><use xlink:href="#loop"/></g><svg y="50" width="20" height="20" viewBox="0 0 10 10">{LINE}</svg>"""
    assert [stroke.tolist() for stroke in read(body).strokes] == [[[15, 0], [35, 0]], [[0, 50], [20, 50]]]


def test_markers_are_arrowheads():
    marker = f'<marker id="m" orient="auto" refX="5"><path d="M0-2L5 0 0 2" {PEN}/></marker>'
    _, head = read(f'{marker}<path d="M0 0V100" {PEN} stroke-width="2" marker-end="url(#m)"/>').strokes
    assert_allclose(head, [(4, 90), (0, 100), (-4, 90)], atol=1e-9)


def test_other_files_are_not_opened_and_text_is_mentioned_once(tmp_path, caplog):
    (other := tmp_path / "other.svg").write_text(f'<svg><g id="a">{LINE}</g></svg>')
    sketch = read(f'{LINE}<use href="{other}#a"/><image href="{other}"/><text>a</text><text>b</text>')
    assert len(sketch.strokes) == 1
    assert [caplog.text.count(what) for what in ("typed text", "other files", "pictures")] == [1, 1, 1]


def test_use_is_bounded():
    levels = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(12))
    with pytest.raises(LimitError, match="copied elements"):
        read(f'<defs><g id="g0"/>{levels}</defs><use href="#g12"/>')
    chain = "".join(f'<use id="u{n + 1}" href="#u{n}"/>' for n in range(1000))
    with pytest.raises(LimitError, match="nested"):
        read(f'<defs>{chain}</defs><use href="#u1000"/>')


@pytest.mark.parametrize(
    "given",
    [
        'd="M0 0L1"',
        'd="L1 1"',
        'd="M0 0L1 NaN"',
        'd="M0 0L1e999 0"',
        'd="M0 0A1 1 0 2 0 5 5"',
        'd="M0 0C1e308 0-1e308 0 1 1"',
    ],
)
def test_a_broken_path_is_named(given):
    with pytest.raises(InputError, match='id="p", a <path>'):
        read(f'{LINE}<path id="p" {given} {PEN}/>')


def outline_of(line, width):
    """What a drawing program stores for a pen stroke: up one side, round the cap, and down the other."""
    step = np.gradient(line @ (1, 1j))
    side, middle, cap = 0.5j * width * step / abs(step), line @ (1, 1j), np.exp(-1j * np.linspace(0, np.pi, 9))
    ring = np.r_[middle + side, middle[-1] + side[-1] * cap, (middle - side)[::-1], middle[0] - side[0] * cap]
    return "M" + " ".join(f"{point.real:.2f},{point.imag:.2f}" for point in ring) + "Z"


def test_an_outline_that_crosses_itself_is_one_stroke():
    t = np.linspace(0, 12, 200)
    loops = np.c_[30 + 15 * t + 40 * np.sin(t), 100 + 50 * np.cos(t)]
    sketch = read(f'<path d="{outline_of(loops, 6)}" fill="red"/><circle cx="9" cy="9" r="3"/>')
    line, dot = sketch.strokes
    assert max(strays(line, loops), strays(loops, line)) < 1 and np.linalg.norm(line[0] - loops[0]) < 1
    assert_allclose(dot, [(9, 9)])
    assert_allclose(sketch.widths, 6, rtol=0.05)
    assert sketch.colors[0] == "#ff0000" and sketch.info.ordered


def test_outlines_that_meet_at_a_sharp_turn_are_one_stroke():
    out, back, apart = (np.linspace(*ends, 20) for ends in [[(0, 0), (90, 9)], [(90, 9), (0, 40)], [(0, 90), (90, 90)]])
    bent, _ = read(f'<path d="{"".join(outline_of(line, 4) for line in (out, back, apart))}"/>').strokes
    assert_allclose(bent[[0, -1]], [(0, 0), (0, 40)], atol=1)


def test_a_ring_is_traced():
    sketch = read('<path fill-rule="evenodd" d="M47 100a53 53 0 1 1 0 .01zM53 100a47 47 0 1 1 0 .01z"/>')
    (ring,) = sketch.strokes
    assert_allclose(np.hypot(*(ring - 100).T), 50, atol=1)
    assert sketch.widths[0] == pytest.approx(6, abs=0.8) and not sketch.info.ordered


def test_a_solid_gives_its_edge_once(caplog):
    box = 'x="10" y="10" width="150" height="30"'
    assert read(f'<rect {box} fill="red"/>').bounds == (10, 10, 160, 40)
    assert read(f'<rect {box} fill="red"/><rect {box} {PEN}/>').colors == ("#000000",)
    assert "fills" in caplog.text


def test_white_erases_ink_but_draws_on_a_solid():
    white = '<path d="M50 10V40" stroke="white" stroke-width="10"/>'
    left, right, later = read(f'<path d="M0 20H100" {PEN}/>{white}<path d="M0 30H100" {PEN}/>').strokes
    assert_allclose([left[-1], right[0], later[-1]], [(45, 20), (55, 20), (100, 30)], atol=0.5)
    assert read(f'<rect width="100" height="60"/>{white}').colors == ("#000000", "#ffffff")
    assert read(white).colors == ("#ffffff",)
    assert read(f'<rect width="300" height="300" fill="#123"/>{white}{LINE}').colors == ("#ffffff", "#000000")


def test_pieces_of_changing_width_are_one_stroke():
    pieces = "".join(f'<path d="M{x} 0h10" {PEN} stroke-width="{2 + x / 100}"/>' for x in (0, 10, 20))
    assert read(pieces).strokes[0][:, 0].tolist() == [0, 10, 20, 30]
    assert len(read(f'{LINE}<path d="M10 0h10" stroke="black"/>').strokes) == 2


def test_themed_colours():
    theme = "<style>:root { --ink: teal } @media (prefers-color-scheme: dark) { :root { --ink: pink } }</style>"
    paper = '<rect width="300" height="300" style="fill: oklch(0.9 0 0)"/>'
    pens = ["var(--ink)", "light-dark(rgb(0, 0, 255), var(--x, #fff))", "var(--none, red)", "oklch(0.2 0 0)"]
    sketch = read(theme + paper + "".join(f'<path d="M0 0h9" style="stroke: {pen}"/>' for pen in pens))
    assert sketch.colors == ("#008080", "#0000ff", "#ff0000", "#1e1e1e")


def test_curves_are_counted_before_they_are_drawn(monkeypatch):
    monkeypatch.setattr(curves, "MAX_POINTS", 1000)
    with pytest.raises(LimitError, match="points"):
        read(f'<path d="M0 0{"C9 0 0 9 0 0" * 20}" {PEN}/>')


def test_css_as_browsers_take_it():
    moved = f'<g style="transform: translate3d(1px, 2px, 0)">{LINE}</g>'
    assert read(f'<g style="DISPLAY: None">{LINE}</g>{moved}').bounds == (1, 2, 11, 2)


def test_a_background_on_a_page_of_no_size():
    sketch = read(f'<rect width="100%" height="100%" fill="#eee"/>{LINE}', 'width="100%" height="100%"')
    assert sketch.bounds == (0, 0, 10, 0)
