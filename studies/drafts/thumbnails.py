"""Thumbnails of a draft's prepared media, for those who may see its cases."""

from functools import partial
from io import BytesIO

from django.db.models import BooleanField, F, Func, Value
from PIL import Image, ImageOps, ImageStat

from studies.models import Draft, Medium, Study
from studies.storage.files import read_range

LONGER_SIDE = 360
MAX_SLICES_SEARCHED = 24
# A map whose slices all peak at whole numbers below this is taken for a mask that numbers its regions.
MASK_LABELS_BELOW = 32
HEAT_COLOURS = {"black": "#2030c0", "mid": "#ffd020", "white": "#ff2010"}
MAX_HEAT_ALPHA = 140


def medium_of(study: Study, digest: str) -> Medium | None:
    """The medium with this digest, if the study's draft names it. Media are shared, so it could be another study's."""
    # The digest goes into a JSON path, where any other character could change the query.
    if not digest.isalnum():
        return None
    json_path = Value(f'$.* ? (@.digest == "{digest}")')
    names_digest = Func(F("media"), json_path, function="jsonb_path_exists", output_field=BooleanField())
    if not Draft.objects.filter(names_digest, study=study).exists():
        return None
    return Medium.objects.filter(digest=digest).first()


def thumbnail(view: Medium, overlay: Medium | None = None) -> bytes:
    """A JPEG of the middle slice, or of the one on which the overlay shows most. Both media must have stills."""
    index = view.manifest["count"] // 2
    layer = None
    if overlay:
        strongest_index, layer = _find_strongest_layer(overlay)
        if overlay.manifest["count"] == view.manifest["count"]:
            index = strongest_index

    picture = _render_small(view, index).convert("RGBA")
    if layer:
        picture.alpha_composite(layer.resize(picture.size, Image.Resampling.BILINEAR))
    jpeg = BytesIO()
    picture.convert("RGB").save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _find_strongest_layer(overlay: Medium) -> tuple[int, Image.Image]:
    """Of some evenly spaced slices, the index and the picture of the most opaque."""
    count = overlay.manifest["count"]
    stride = 1 + (count - 1) // MAX_SLICES_SEARCHED
    layers = {index: _render_layer(overlay, index) for index in range(0, count, stride)}
    strongest = max(layers, key=lambda index: _mean_opacity(layers[index]))
    return strongest, layers[strongest]


def _mean_opacity(layer: Image.Image) -> float:
    return ImageStat.Stat(layer.getchannel("A")).mean[0]


def _read_part(medium: Medium, name: str) -> bytes:
    chunks = read_range(medium.stored_name(name), 0, medium.sizes[name])
    return b"".join(chunks)


def _render_small(medium: Medium, index: int) -> Image.Image:
    # Imported only when needed: it brings NumPy, which a process that serves only readers is spared.
    from studies.media.display import render_still

    picture = render_still(medium.manifest, partial(_read_part, medium), index)
    return _resize_to_thumbnail(picture)


def _resize_to_thumbnail(picture: Image.Image) -> Image.Image:
    scale = LONGER_SIDE / max(picture.size)
    width = max(round(picture.width * scale), 1)
    height = max(round(picture.height * scale), 1)
    return picture.resize((width, height))


def _render_layer(overlay: Medium, index: int) -> Image.Image:
    """One slice of an overlay, as a translucent picture to put over its view."""
    content_type = overlay.manifest["parts"][str(index)]
    if content_type.startswith("image/"):
        return _render_colour_layer(overlay, index)
    return _render_heat_layer(overlay, index)


def _render_colour_layer(overlay: Medium, index: int) -> Image.Image:
    picture = Image.open(BytesIO(_read_part(overlay, str(index))))
    layer = _resize_to_thumbnail(picture.convert("RGBA"))
    half_alpha = layer.getchannel("A").point(lambda alpha: alpha // 2)
    layer.putalpha(half_alpha)
    return layer


def _render_heat_layer(overlay: Medium, index: int) -> Image.Image:
    grey = _render_small(overlay, index)
    # A mask may number its regions 1, 2, 3, too faint to see. Other maps keep their scale, so that slices compare.
    peaks = set(overlay.manifest.get("peaks", ()))
    is_numbered_mask = peaks.issubset(range(MASK_LABELS_BELOW))
    if overlay.manifest["count"] == 1 or is_numbered_mask:
        grey = ImageOps.autocontrast(grey)
    layer = ImageOps.colorize(grey, HEAT_COLOURS["black"], HEAT_COLOURS["white"], HEAT_COLOURS["mid"])
    layer.putalpha(grey.point(lambda level: min(level, MAX_HEAT_ALPHA)))
    return layer
