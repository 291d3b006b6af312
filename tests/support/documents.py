"""Small, valid office files made from text. Korean works in all of them."""

import io
import re
import zlib


def pdf(*pages, title=""):
    """A page for each argument: text, whose lines stay lines, or a PIL image, which makes a scanned page."""
    # pdfium skips a line with no width, which one letter without a glyph is.
    pages = [re.sub(r"(?m)^.$", r"\g<0> ", page) if isinstance(page, str) else page for page in pages]
    letters = sorted({letter for page in pages if isinstance(page, str) for letter in page} - {"\n"})
    codes = {letter: f"{number:04X}" for number, letter in enumerate(letters, 1)}
    # The font has no glyphs: readers of text need only its map to Unicode.
    pairs = [f"<{code}> <{letter.encode('utf-16-be').hex()}>" for letter, code in codes.items()]
    groups = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Text def /CMapType 2 def\n"
        "1 begincodespacerange <0000> <FFFF> endcodespacerange\n"
        + "".join(f"{len(group)} beginbfchar\n" + "\n".join(group) + "\nendbfchar\n" for group in groups)
        + "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"",
        b"<< /Type /Font /Subtype /Type0 /BaseFont /Text /Encoding /Identity-H /ToUnicode 4 0 R /DescendantFonts "
        b"[<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Helvetica /DW 600 "
        b"/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>",
        _stream(to_unicode.encode()),
        f"<< /Title <FEFF{title.encode('utf-16-be').hex()}> >>".encode(),
    ]
    kids = []
    for page in pages:
        if isinstance(page, str):
            lines = page.split("\n")
            width, height = max(595, 100 + 6 * max(map(len, lines))), max(842, 100 + 14 * len(lines))
            shown = "".join(f"<{''.join(map(codes.get, line))}> Tj T*\n" for line in lines)
            resources, content = "/Font << /F 3 0 R >>", f"BT /F 10 Tf 14 TL 50 {height - 50} Td\n{shown}ET"
        else:
            width, height = page.width * 72 // 200, page.height * 72 // 200
            shape = f"/Subtype /Image /Width {page.width} /Height {page.height} /BitsPerComponent 8"
            objects.append(_stream(page.convert("L").tobytes(), f"{shape} /ColorSpace /DeviceGray"))
            resources, content = f"/XObject << /I {len(objects)} 0 R >>", f"{width} 0 0 {height} 0 0 cm /I Do"
        objects.append(_stream(content.encode()))
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width} {height}] "
            f"/Resources << {resources} >> /Contents {len(objects)} 0 R >>".encode()
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>".encode()
    file, table = bytearray(b"%PDF-1.7\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 5 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + f"xref\n0 {size}\n{table}{trailer}".encode()


def _stream(content, entries=""):
    packed = zlib.compress(content)
    return f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n".encode() + packed + b"\nendstream"


def docx(*blocks, title=""):
    """A block is text, with a paragraph on each line and `# ` before a heading, or a list of rows for a table."""
    from docx import Document

    document = Document()
    document.core_properties.title = title
    end = document.add_paragraph()  # Inserting before a paragraph stays quick in a long document; appending does not.
    for block in blocks:
        if isinstance(block, str):
            for line in block.split("\n"):
                paragraph = end.insert_paragraph_before(line.removeprefix("# "))
                if line.startswith("# "):
                    paragraph._p.style = "Heading1"
        else:
            table = document.add_table(len(block), max(map(len, block)))
            for row, values in zip(table.rows, block, strict=True):
                for cell, value in zip(row.cells, values, strict=False):
                    cell.text = str(value)
            end._p.addprevious(table._tbl)
    return _saved(document)


def xlsx(sheets):
    """`{name: rows}`, or just the rows of one sheet. A cell is a value, or `(value, number format)`."""
    from xlsxwriter import Workbook

    file, formats = io.BytesIO(), {}
    options = {"in_memory": True, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with Workbook(file, options) as book:
        for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet1": sheets}).items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    value, code = cell if isinstance(cell, tuple) else (cell, None)
                    if code and code not in formats:
                        formats[code] = book.add_format({"num_format": code})
                    sheet.write(row, column, value, formats.get(code))
    return file.getvalue()


def pptx(*slides):
    """A slide for each text: its first line is the title, and the rest the body."""
    from pptx import Presentation

    deck = Presentation()
    deck.core_properties.title = ""
    for text in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, _, slide.placeholders[1].text = text.partition("\n")
    return _saved(deck)


def _saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
