from io import BytesIO

import numpy as np
from PIL import Image

from studies.drafts.storing import prepare_new_media, store_media
from studies.drafts.thumbnails import thumbnail
from studies.models import Medium
from tests.studies.media.samples import picture


def test_a_thumbnail_shows_the_slice_that_a_mask_of_ones_marks_and_a_strip_has_one_too(db, tmp_path):
    for number in range(3):
        mask = np.zeros((8, 8), np.uint8)
        mask[:4] = number == 2
        picture(tmp_path / f"view/{number}.png", np.full((8, 8), 50 * number, np.uint8))
        picture(tmp_path / f"mask/{number}.png", mask)
    picture(tmp_path / "strip.png", np.zeros((1, 2000), np.uint8))
    media = prepare_new_media(tmp_path, ["view", "mask", "strip.png"], tmp_path / "out")
    store_media(media.values(), tmp_path / "out")
    view, mask, strip = (Medium.objects.get(digest=media[path]["digest"]) for path in ("view", "mask", "strip.png"))
    shown = np.asarray(Image.open(BytesIO(thumbnail(view, mask)))).astype(int)
    assert abs(shown[330, 180] - 100).max() <= 2
    assert shown[30, 180, 0] > shown[30, 180, 2] + 100
    assert Image.open(BytesIO(thumbnail(strip))).size == (360, 1)
