"""A draft's prepared media, for those who may see its cases."""

from functools import partial
from io import BytesIO

from django.db.models import BooleanField, F, Func, Value
from PIL import Image, ImageOps, ImageStat

from studies.models import Draft, Medium, Study
from studies.storage.files import read_range

SIDE = 360
SLICES_SEARCHED = 24
FAINT = 32
HEAT = {"black": "#2030c0", "mid": "#ffd020", "white": "#ff2010"}


def medium_of(study: Study, digest: str) -> Medium | None:
    """Media are shared between studies, so it must be one that this draft names."""
    named = Value(f'$.* ? (@.digest == "{digest if digest.isalnum() else ""}")')
    holds = Func(F("media"), named, function="jsonb_path_exists", output_field=BooleanField())
    return Medium.objects.filter(digest=digest).first() if Draft.objects.filter(holds, study=study).exists() else None


def thumbnail(view: Medium, overlay: Medium | None = None) -> bytes:
    """A JPEG of the middle slice, or of the one on which the overlay shows most. Neither medium may be a clip."""
    count = view.manifest["count"]
    index, layer = count // 2, None
    if overlay:
        slices = range(0, overlay.manifest["count"], 1 + (overlay.manifest["count"] - 1) // SLICES_SEARCHED)
        layers = {at: _layer(overlay, at) for at in slices}
        strongest = max(layers, key=lambda at: ImageStat.Stat(layers[at].getchannel("A")).mean[0])
        index, layer = strongest if overlay.manifest["count"] == count else index, layers[strongest]
    picture = _picture(view, index).convert("RGBA")
    if layer:
        picture.alpha_composite(layer.resize(picture.size, Image.Resampling.BILINEAR))
    picture.convert("RGB").save(file := BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def _part(medium: Medium, name: str) -> bytes:
    return b"".join(read_range(medium.stored_name(name), 0, medium.sizes[name]))


def _picture(medium: Medium, index: int) -> Image.Image:
    from studies.media.display import still  # It brings NumPy, which a process that serves only readers is spared.

    return _small(still(medium.manifest, partial(_part, medium), index))


def _small(picture: Image.Image) -> Image.Image:
    scale = SIDE / max(picture.size)
    return picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))


def _layer(overlay: Medium, index: int) -> Image.Image:
    if overlay.manifest["parts"][str(index)].startswith("image/"):
        layer = _small(Image.open(BytesIO(_part(overlay, str(index)))).convert("RGBA"))
        layer.putalpha(layer.getchannel("A").point(lambda alpha: alpha // 2))
        return layer
    grey = _picture(overlay, index)
    # A mask may number its regions 1, 2, 3. Other maps keep their scale, by which their slices are compared.
    if overlay.manifest["count"] == 1 or set(overlay.manifest.get("peaks", ())) <= set(range(FAINT)):
        grey = ImageOps.autocontrast(grey)
    layer = ImageOps.colorize(grey, HEAT["black"], HEAT["white"], HEAT["mid"])
    layer.putalpha(grey.point(lambda level: min(level, 140)))
    return layer
