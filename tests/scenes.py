"""Pictures of known strokes, in the ways that people's pictures look. The tests and the benchmark share them."""

import io

import cv2
import numpy as np
from PIL import Image

PAPER, PEN = (236, 232, 222), (35, 38, 60)
COLORS = [(235, 70, 60), (250, 215, 70), (90, 180, 90), (90, 150, 230), (245, 150, 60), (200, 120, 200)]


def coverage(strokes, size, width):
    """Return ink from 0 to 1, as (height, width, 1), for a round pen."""
    fine = 4 if max(size) < 700 else 2 if max(size) < 2000 else 1
    canvas = np.zeros((size[1] * fine, size[0] * fine), np.uint8)
    lines = [np.rint(np.asarray(stroke)[[0, *range(len(stroke))]] * fine - 0.5).astype(np.int32) for stroke in strokes]
    cv2.polylines(canvas, lines, False, 255, max(round(width * fine) - 1, 1))
    return cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)[..., None] / np.float32(255)


def placed(strokes, size, share):
    """Return the strokes in the middle of a picture, filling that share of it."""
    points = np.concatenate(strokes)
    scale = share * min(size) / max(np.ptp(points, axis=0).max(), 1)
    return [(np.asarray(s) - (points.min(0) + points.max(0)) / 2) * scale + np.divide(size, 2) for s in strokes]


def circle(x, y, radius):
    turn = np.linspace(0, 2 * np.pi, 90)
    return np.column_stack([x + radius * np.cos(turn), y + radius * np.sin(turn)])


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], float)


def inked(under, ink, color=PEN):
    return (1 - ink) * np.float32(under) + ink * np.float32(color)


def as_bytes(pixels):
    return np.clip(pixels, 0, 255).round().astype(np.uint8)


def mottle(rng, size, across, down=None):
    """Return smooth noise of about unit spread, with blobs of that many pixels."""
    coarse = rng.standard_normal((int(size[1] / (down or across)) + 2, int(size[0] / across) + 2), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)[..., None]


def photographed(pixels, rng, noise=4, shade=0.25, blur=0.7):
    """Return the pixels under uneven light, through a soft lens, a noisy sensor and JPEG."""
    size = pixels.shape[1::-1]
    light = 1 - shade * (1 + np.tanh(mottle(rng, size, 2 * max(size))))
    pixels = cv2.GaussianBlur(np.float32(pixels), (0, 0), blur) * light
    pixels += noise * rng.standard_normal((*pixels.shape[:2], 1), np.float32)
    Image.fromarray(as_bytes(pixels)).save(packed := io.BytesIO(), "JPEG", quality=80)
    return np.asarray(Image.open(packed))


def ruled(size, pitch, *, squared=True, color=(150, 180, 220), width=1.2):
    lines = [[(0, y), (size[0], y)] for y in np.arange(pitch / 2, size[1], pitch)]
    if squared:
        lines += [[(x, 0), (x, size[1])] for x in np.arange(pitch / 2, size[0], pitch)]
    page = inked(PAPER, coverage(lines, size, width), color)
    margin = [[(0.1 * size[0], 0), (0.1 * size[0], size[1])]]
    return page if squared else inked(page, coverage(margin, size, width), (225, 110, 120))


def on_desk(page, size, rng, *, tilt=25, swing=0, turn=0, share=0.75, focal=0.68, desk=(130, 90, 55), grain=0.12):
    """Return a view of the page lying on a desk, and the map from page to view. Angles are in degrees."""
    height, width = page.shape[:2]
    focal *= np.hypot(*size)
    rotation = cv2.Rodrigues(np.radians([-tilt, swing, 0.0]))[0] @ cv2.Rodrigues(np.radians([0, 0, float(turn)]))[0]
    distance = focal * max(width / size[0], height / size[1]) / share
    camera = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    centred = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    to_view = camera @ np.column_stack([rotation[:, :2], [0, 0, distance]]) @ centred
    wood = np.float32(desk) * (1 + grain * mottle(rng, size, size[0] / 4, size[1] / 150))
    cover = cv2.warpPerspective(np.ones((height, width), np.float32), to_view, size)[..., None]
    return cv2.warpPerspective(np.float32(page), to_view, size) + (1 - cover) * wood, to_view


def colored_in(strokes, size, rng, *, crayon):
    """Return paper on which the areas that the strokes enclose are coloured, flat or in grainy, straying crayon."""
    count, labels = cv2.connectedComponents((coverage(strokes, size, 2) < 0.3).view(np.uint8), connectivity=4)
    page = np.full((size[1], size[0], 3), PAPER if crayon else 255, np.float32)
    for label in range(2, min(count, 12)):
        area = np.float32(labels == label)[..., None]
        if crayon:
            area = cv2.GaussianBlur(area, (0, 0), 4)[..., None] + 0.12 * mottle(rng, size, 12, 3) > 0.5
            area = area * np.clip(0.7 + 0.3 * mottle(rng, size, 14, 2) + 0.2 * mottle(rng, size, 1.5), 0, 1)
        page = inked(page, area, COLORS[rng.integers(len(COLORS))])
    return page


def picture(strokes, style, rng):
    """Return the pixels of a drawing in one of STYLES."""
    size = {"small": (256, 256), "desk": (594, 420), "off-frame": (594, 420)}.get(style, (640, 480))
    strokes = placed(strokes, size, 0.55 if style == "off-frame" else rng.uniform(0.6, 0.8))
    ink = coverage(strokes, size, {"thin": 1.3, "small": 0.8, "marker": 13, "pencil": 2}.get(style, 3.5))
    match style:
        case "thin" | "small" | "marker":
            return as_bytes(inked(255, ink, 0)[..., 0])
        case "jpeg":
            Image.fromarray(as_bytes(inked((255, 255, 255), ink))).save(packed := io.BytesIO(), "JPEG", quality=40)
            return np.asarray(Image.open(packed))
        case "overexposed":
            return photographed(inked(PAPER, ink) * 1.7, rng, shade=0.35)
        case "white on clear":
            return as_bytes(np.dstack([np.full((*ink.shape[:2], 3), 255), 255 * ink]))
        case "flat fills":
            return as_bytes(inked(colored_in(strokes, size, rng, crayon=False), ink, 0))
        case "crayon":
            return photographed(inked(colored_in(strokes, size, rng, crayon=True), ink), rng)
        case "pencil":
            pressure = np.clip(0.8 + 0.15 * mottle(rng, size, 60) + 0.2 * mottle(rng, size, 1.5), 0, 1)
            return photographed(inked(PAPER, ink * pressure, (120, 120, 125)), rng, noise=3)
        case "chalk":
            return photographed(inked((45, 70, 58) * (1 + 0.06 * mottle(rng, size, 40)), ink, (225, 225, 215)), rng)
        case "shadow":
            edge = np.tensordot(rng.normal(size=2), np.mgrid[-240:240, -320:320], 1)[..., None]
            return photographed(inked(PAPER, ink) * (0.75 + 0.25 * np.tanh(edge / rng.uniform(2, 12))), rng)
        case "dusty":
            dust = coverage(rng.uniform(0, size, (25, 1, 2)), size, 1.8)
            return photographed(inked(inked(PAPER, dust, (90, 80, 70)), ink), rng, noise=7)
        case "squared" | "lined":
            page = ruled(size, rng.uniform(14, 36), squared=style == "squared", width=rng.uniform(1, 2))
            return photographed(inked(page, ink), rng)
        case _:
            desk = [(130, 90, 55), (40, 40, 45), (175, 170, 165), (200, 165, 120)][rng.integers(4)]
            pose = {"swing": rng.uniform(-10, 10), "turn": rng.uniform(-12, 12), "focal": rng.uniform(0.6, 0.8)}
            share = 0.7 if style == "desk" else 0.95
            return photographed(on_desk(inked(PAPER, ink), (800, 600), rng, share=share, desk=desk, **pose)[0], rng)


STYLES = (
    "thin", "small", "marker", "jpeg", "white on clear", "pencil", "chalk", "shadow", "overexposed", "dusty", "lined",
    "squared", "flat fills", "crayon", "desk", "off-frame",
)  # fmt: skip
