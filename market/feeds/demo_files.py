"""The one-page PDF that is attached to each of the demo market's disclosures."""

PATH = "demo/notice.pdf"
_PAGE = "BT /F1 14 Tf 30 100 Td (A made-up notice, from the demo market.) Tj ET"
_OBJECTS = (
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 340 200]/Contents 4 0 R"
    "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
    f"<</Length {len(_PAGE)}>>\nstream\n{_PAGE}\nendstream",
)


def notice() -> bytes:
    body, offsets, size = "%PDF-1.4\n", "0000000000 65535 f \n", len(_OBJECTS) + 1
    for number, content in enumerate(_OBJECTS, start=1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{offsets}{trailer}".encode()
