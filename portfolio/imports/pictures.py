"""Redraws a user's picture or PDF as tiles that a model can read. Only a child process runs this.

Only pixels survive, so a photo's location and a PDF's hidden text go nowhere. Drawing a PDF also
avoids its text layer, where the digits of old Nepali fonts are other characters.
"""

from collections.abc import Iterator
from contextlib import closing
from io import BytesIO

import pypdfium2  # type: ignore[import-untyped]
from PIL import Image, ImageOps

from portfolio.imports.picture_reading import MAX_MEGAPIXELS, MAX_PAGES, MAX_TILES, Tile, Tiled
from portfolio.imports.sheets import Unreadable

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_LONGEST_SIDE, _TILE_PIXELS = 1568, 1_150_000
"""Anthropic may shrink a larger picture without saying so, which would blur its figures."""
_OVERLAP = 120
"""Taller than a table's row, so that a row cut by one tile is whole in the next."""
_SHORTEST_SIDE = 32
_PAGE_SIDE = 1560
"""A PDF page's longer side in pixels, unless that would make the page narrower than the next."""
_LEAST_PAGE_WIDTH = 800


def tiled(content: bytes) -> Tiled:
    """Raises Unreadable."""
    pages = _pdf_pages(content) if b"%PDF-" in content[:1024] else [_picture(content)]
    tiles = [_tiles(page) for page in pages]
    return Tiled(len(tiles), [tile for of_page in tiles for tile in of_page])


def _picture(content: bytes) -> Image.Image:
    try:
        with closing(Image.open(BytesIO(content), formats=_FORMATS)) as opened:
            _check_size(*opened.size)
            opened.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
            ImageOps.exif_transpose(opened, in_place=True)
            picture = _on_white(opened)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise Unreadable("picture_too_large", cap=MAX_MEGAPIXELS) from error
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises each for a damaged file
        raise Unreadable("picture_damaged") from error
    picture.thumbnail((_LONGEST_SIDE, picture.height))
    return picture


def _on_white(picture: Image.Image) -> Image.Image:
    """Makes no copy that it can do without, since each may take a third of the child's memory."""
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    ink = picture if picture.mode == "RGBA" else picture.convert("RGBA")
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(ink, mask=ink)
    return paper


def _pdf_pages(content: bytes) -> Iterator[Image.Image]:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise Unreadable("picture_too_many_pages", cap=MAX_PAGES)
            for page in document:
                width, height = page.get_size()
                scale = max(_PAGE_SIDE / max(width, height), _LEAST_PAGE_WIDTH / width)
                _check_size(width * scale, height * scale)
                yield page.render(scale=scale).to_pil().convert("RGB")
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise Unreadable("picture_has_password" if locked else "picture_damaged") from error


def _check_size(width: float, height: float) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise Unreadable("picture_too_large", cap=MAX_MEGAPIXELS)
    if min(width, height) < _SHORTEST_SIDE:
        raise Unreadable("picture_too_small")


def _tiles(page: Image.Image) -> list[Tile]:
    height = min(_LONGEST_SIDE, _TILE_PIXELS // page.width)
    tops = range(0, max(page.height - _OVERLAP, 1), height - _OVERLAP)
    if len(tops) > MAX_TILES:
        raise Unreadable("picture_too_long")
    tiles = []
    for top in tops:
        part, jpeg = page.crop((0, top, page.width, min(top + height, page.height))), BytesIO()
        part.save(jpeg, "JPEG", quality=90, comment=b"")
        tiles.append(Tile(jpeg.getvalue(), part.width * part.height))
    return tiles
