"""PDFs that are drawn with the format's own operators. y is measured from the top of an A4 page."""

import zlib

HEIGHT = 842
LETTER_WIDTH = 0.6  # Of the size, in Courier.


def text(x, y, words, size=10, *, style="", font="C", right=False):
    """`font` is C for Courier, H for Helvetica, or K for Korean, which has no glyphs and is one em wide."""
    if right:
        x -= len(words) * size * (1 if font == "K" else LETTER_WIDTH)
    encoded = words.encode("utf-16-be" if font == "K" else "cp1252").hex()
    return f"q BT {style} /{font} {size} Tf {x:.2f} {HEIGHT - y:.2f} Td <{encoded}> Tj ET Q\n"


def rule(x, y, to_x, to_y):
    return f"0.5 w {x:.2f} {HEIGHT - y:.2f} m {to_x:.2f} {HEIGHT - to_y:.2f} l S\n"


def patch(x, y, width, height, style="1 g"):
    return f"q {style} {x:.2f} {HEIGHT - y - height:.2f} {width:.2f} {height:.2f} re f Q\n"


def picture(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {HEIGHT - y - height} cm /I Do Q\n"


def rectangle(x, y, width, height):
    return f"/Rect [{x} {HEIGHT - y - height} {x + width} {HEIGHT - y}]"


def stream(content, entries=""):
    packed = zlib.compress(content.encode() if isinstance(content, str) else content)
    return f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n".encode() + packed + b"\nendstream"


def pdf(*pages, page="", catalog="", resources="", fonts="", extra=(), image=None):
    """`extra` are the objects from number 3 on. `page` and `catalog` are further entries of those dictionaries."""
    objects = [f"<< /Type /Catalog /Pages 2 0 R {catalog} >>", "", *extra]
    if image:
        shape = f"/Subtype /Image /Width {image.width} /Height {image.height} /BitsPerComponent 8"
        objects.append(stream(image.convert("L").tobytes(), f"{shape} /ColorSpace /DeviceGray"))
        resources += f" /XObject << /I {len(objects)} 0 R >>"
    fonts += "".join(
        f"/{name[0]} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >> "
        for name in ("Courier", "Helvetica")
    )
    fonts += (
        "/K << /Type /Font /Subtype /Type0 /BaseFont /Korean /Encoding /Identity-H /ToUnicode /Identity-H "
        "/DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Korean /DW 1000 /W [32 [300]] "
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>"
    )
    kids = []
    for content in pages:
        objects.append(stream("".join(content)))
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 {HEIGHT}] {page} "
            f"/Resources << /Font << {fonts} >> {resources} >> /Contents {len(objects)} 0 R >>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"
    file, table = bytearray(b"%PDF-1.7\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body.encode() if isinstance(body, str) else body)
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + f"xref\n0 {len(objects) + 1}\n{table}{trailer}".encode()
