import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin
from scenes import as_bytes, coverage

import sketchwise as sw

TAG = ExifTags.Base
CORNER = [[(40, 30), (40, 170), (260, 170)]]
BOUNDS = pytest.approx((40, 30, 260, 170), abs=2.5)
PAGE = Image.fromarray(as_bytes(255 - 255 * coverage(CORNER, (300, 200), 4)[..., 0]))
BLANK = Image.new("L", PAGE.size, 255)


@pytest.fixture
def saved(tmp_path):
    def save(image, name, **options):
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return save


def exif(nested=None, **tags):
    block = Image.Exif()
    block.update({TAG[name]: value for name, value in tags.items()})
    if nested:
        block[ExifTags.IFD.Exif] = nested
    return block.tobytes()


def only_error(path):
    ((sketch,),) = sw.stream(path)
    assert path.name in sketch.error
    return sketch.error


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("1", "a.tif"), ("P", "a.gif"), ("P", "a.png"), ("LA", "a.png"), ("CMYK", "a.jpg"), ("CMYK", "a.tiff"),
        ("RGB", "a.webp"), ("RGB", "A.BMP"), ("F", "a.tif"), ("LAB", "a.tif"),
    ],
)  # fmt: skip
def test_every_mode_and_format_gives_the_same_stroke(mode, name, saved):
    image = PAGE.convert("RGB").convert(mode) if mode == "LAB" else PAGE.convert(mode, dither=Image.Dither.NONE)
    (sketch,) = sw.read(saved(image, name))
    assert (len(sketch.strokes), sketch.bounds) == (1, BOUNDS)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bits_are_scaled_not_clipped(name, saved):
    assert sw.read(saved(Image.fromarray(np.asarray(PAGE).astype(np.uint16) * 200 + 9000), name))[0].bounds == BOUNDS


def test_a_palette_may_have_a_clear_colour(saved):
    image = Image.fromarray((np.asarray(PAGE) < 128).astype(np.uint8))
    image.putpalette([0, 0, 0, 0, 0, 0])
    assert sw.read(saved(image, "a.png", transparency=0))[0].bounds == BOUNDS


def test_the_content_decides_the_format(saved):
    assert sw.read(saved(PAGE, "a.jpg", format="PNG"))[0].bounds == BOUNDS


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_undone(orientation, name, saved):
    path = saved(PAGE, name, exif=exif(Orientation=orientation))
    shown = PAGE.copy()
    shown.getexif()[TAG.Orientation] = orientation
    upright = sw.read(saved(ImageOps.exif_transpose(shown), "upright.png"))[0]
    assert sw.read(path)[0].bounds == pytest.approx(upright.bounds, abs=1)
    assert sw.read(path)[0].ink.points.mean(0) == pytest.approx(upright.ink.points.mean(0), abs=1)


def test_heic_is_read_upright_and_says_what_it_needs(tmp_path, monkeypatch):
    heif = pytest.importorskip("pillow_heif")
    lying = PAGE.convert("RGB").transpose(Image.Transpose.ROTATE_90)
    heif.from_bytes("RGB", lying.size, lying.tobytes()).save(path := tmp_path / "a.heic", exif=exif(Orientation=6))
    assert sw.read(path)[0].bounds == BOUNDS
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert "[heic]" in only_error(path)


@pytest.mark.parametrize(("name", "options"), [("a.tif", {"dpi": (300, 300)}), ("a.pdf", {"resolution": 300})])
def test_a_scan_of_several_pages_is_a_sketch_a_page_at_real_size(name, options, saved):
    later = [BLANK.copy(), PAGE.copy()]  # Pillow would give these the encoder's settings from their last saving
    path = saved(PAGE, name, save_all=True, append_images=later, **options)
    first, blank, last = sw.Sketches.join(sw.stream(path))
    assert (first.id, last.id) == (f"{path}:1", f"{path}:3")
    assert "no ink" in blank.error
    assert np.ptp(last.ink.points[:, 0]) * last.mm_per_unit == pytest.approx(220 * 25.4 / 300, rel=0.015)


@pytest.mark.parametrize(
    ("dpi", "tags", "is_scan"),
    [
        (300, b"", True),
        (600, exif(Make="EPSON", Model="Perfection V39"), True),
        (72, b"", False),
        (144, b"", False),
        (300, exif(Make="Apple"), False),
        (300, exif({TAG.ExposureTime: 0.01}), False),
    ],
)
def test_only_a_scan_has_a_real_size(dpi, tags, is_scan, saved):
    (sketch,) = sw.read(saved(PAGE, "a.jpg", dpi=(dpi, dpi), exif=tags))
    assert sketch.mm_per_unit == (pytest.approx(25.4 / dpi) if is_scan else None)


def test_uneven_light_shows_a_photo_whatever_its_dpi(saved):
    photo = Image.fromarray(as_bytes(np.asarray(PAGE) * np.linspace(0.5, 0.9, 300)))
    assert sw.read(saved(photo, "a.png", dpi=(300, 300)))[0].mm_per_unit is None


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp"])
def test_a_large_picture_keeps_its_own_coordinates(name, saved):
    (sketch,) = sw.read(saved(PAGE.resize((3600, 2400), Image.Resampling.NEAREST), name))
    assert np.divide(sketch.bounds, 12) == BOUNDS
    assert sketch.widths[0] == pytest.approx(12 * (np.asarray(PAGE)[100] < 128).sum(), rel=0.1)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [9500, 90000])
def test_too_many_pixels_are_refused_from_the_header(side, saved):
    content = bytearray((path := saved(PAGE, "a.png")).read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    assert "limit of 80 megapixels" in only_error(path)


@pytest.mark.filterwarnings("ignore:.*EXIF", "ignore:Truncated")
@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.webp", "a.tif", "a.gif", "a.pdf"])
@pytest.mark.parametrize("share", [0.01, 0.5])
def test_a_file_cut_short_is_named_as_damaged(name, share, saved):
    content = (path := saved(PAGE, name)).read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    assert "damaged" in only_error(path)


def test_a_thumbnail_is_not_a_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, kind in (PAGE.reduce(2), 1), (PAGE, 0), (PAGE.reduce(2), 1):
            image.save(file, "TIFF", tiffinfo={TAG.NewSubfileType: kind})
            file.newFrame()
    assert [sketch.bounds for sketch in sw.read(tmp_path / "a.tif")] == [BOUNDS]


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.jpg"])
def test_damaged_exif_does_not_spoil_the_pixels(saved, name):
    assert sw.read(saved(PAGE, name, exif=b"Exif\0\0not a table", dpi=(300, 300)))[0].bounds == BOUNDS


def test_white_made_transparent_leaves_no_fringe(saved):
    grainy = Image.open(saved(PAGE, "a.jpg", quality=60))
    (sketch,) = sw.read(saved(grainy, "a.png", transparency=255))
    assert (len(sketch.strokes), sketch.bounds, sketch.widths[0]) == (1, BOUNDS, pytest.approx(4, abs=1))


def test_white_ink_beside_black_is_no_fringe(saved):
    pixels = np.zeros((200, 300, 2), np.uint8)
    pixels[50:54, 40:260], pixels[20:180, 148:152] = (0, 255), (255, 255)
    assert sw.read(saved(Image.fromarray(pixels), "a.png"))[0].bounds == pytest.approx((40, 20, 260, 180), abs=3)


@pytest.mark.parametrize("turned", [False, True])
def test_a_fax_is_not_squashed(saved, turned):
    fax = PAGE.resize((300, 100)).convert("1", dither=Image.Dither.NONE)
    fax, dpi = (fax.transpose(Image.Transpose.ROTATE_90), (100, 200)) if turned else (fax, (200, 100))
    (sketch,) = sw.read(saved(fax, "a.tif", dpi=dpi, compression="group4", tiffinfo={TAG.Orientation: 1 + 5 * turned}))
    assert (sketch.bounds, sketch.mm_per_unit) == (BOUNDS, 25.4 / 200)


@pytest.mark.parametrize(("make", "model", "size"), [("RICOH", "MP C3004", 25.4 / 200), ("RICOH", "GR III", None)])
def test_a_copier_is_a_scanner_though_its_maker_sells_cameras(saved, make, model, size):
    assert sw.read(saved(PAGE, "a.jpg", dpi=(200, 200), exif=exif(Make=make, Model=model)))[0].mm_per_unit == size


def test_a_white_eraser_on_a_clear_canvas_is_no_ink(saved):
    pixels = np.zeros((200, 300, 2), np.uint8)
    pixels[50:54, 40:260], pixels[20:180, 144:156] = (0, 255), (255, 255)
    (sketch,) = sw.read(saved(Image.fromarray(pixels), "a.png"))
    assert (len(sketch.strokes), sketch.bounds) == (2, pytest.approx((40, 52, 260, 52), abs=3))


def test_a_path_is_not_pixels():
    with pytest.raises(sw.InputError, match=r"sw\.read"):
        sw.sketch_of_image("a.png")
