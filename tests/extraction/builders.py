"""Files built from their parts, to hold what ordinary writers cannot be made to write."""

import gzip
import io
import struct
import zipfile
import zlib
from pathlib import Path

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def sample(name):
    return gzip.decompress((Path(__file__).parent / "samples" / f"{name}.gz").read_bytes())


def archive(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in parts.items():
            packed.writestr(name, content)
    return file.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def word(body, **related):
    """A DOCX from the XML of its body, and of the parts it refers to: `footnotes=`, `numbering=` and so on."""
    links = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{kind}.xml"/>' for kind in related
    )
    return archive(
        {
            "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            **{f"word/{kind}.xml": f"<w:{kind} {WORD}>{xml}</w:{kind}>" for kind, xml in related.items()},
        }
    )


def opendocument(kind, body):
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in (("office", "office"), ("text", "text"), ("table", "table"), ("draw", "drawing"))
    )
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>",
        }
    )


def hwpx(body, manifest="<manifest/>"):
    section = f'<sec xmlns="http://www.hancom.co.kr/hwpml/2011/paragraph">{body}</sec>'
    return archive({"Contents/section0.xml": section, "META-INF/manifest.xml": manifest})


def epub(*chapters, **extra):
    """The chapters are stored in reverse, so that only the spine gives their order."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="c%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return archive(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
            "book/index.opf": f"<package><title>책</title><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"book/c {n}.xhtml": chapters[n] for n in reversed(numbers)},
            **{f"META-INF/{name}.xml": xml for name, xml in extra.items()},
        }
    )


def hwp_record(tag, level, payload=b""):
    return struct.pack("<I", tag | level << 10 | len(payload) << 20) + payload


def hwp_paragraph(text, level=0):
    return hwp_record(66, level, bytes(22)) + hwp_record(67, level + 1, f"{text}\r".encode("utf-16-le"))


def hwp(records, flags=0):
    header = b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05000300, flags | 1)
    return compound({"FileHeader": header.ljust(256, b"\0"), "BodyText": {"Section0": zlib.compress(records)[2:-4]}})


def _size(tree):
    return sum(_size(each) if isinstance(each, dict) else len(each) for each in tree.values())


def compound(tree):
    """An OLE file from `{name: bytes or a dict}`."""
    entries, small, small_table, large = [], bytearray(), [], bytearray()
    table_sectors = _size(tree) // 60_000 + 1
    table = [_FAT] * table_sectors

    def chain(table, size, unit):
        start, count = len(table), -(-size // unit)
        table += [*range(start + 1, start + count), _END][:count]
        return start if count else _END

    def add(name, content):
        entry = {"name": name, "kind": 2, "next": _FREE, "child": _FREE, "start": 0, "size": 0}
        entries.append(entry)
        index = len(entries) - 1
        if isinstance(content, dict):
            entry["kind"] = 1
            for key in sorted(content, key=lambda key: (len(key), key.upper()), reverse=True):
                kid = add(key, content[key])
                entries[kid]["next"], entry["child"] = entry["child"], kid
        elif len(content) >= 4096:
            entry.update(start=chain(table, len(content), 512), size=len(content))
            large.extend(sectors(content))
        else:
            entry.update(start=chain(small_table, len(content), 64), size=len(content))
            small.extend(content + bytes(-len(content) % 64))
        return index

    def sectors(data, filler=b"\0"):
        return bytes(data) + filler * (-len(data) % 512)

    add("Root Entry", tree)
    entries[0].update(kind=5, start=chain(table, len(small), 512), size=len(small))
    small_start = chain(table, 4 * len(small_table), 512)
    directory_start = chain(table, 128 * len(entries), 512)
    directory = b"".join(
        struct.pack("<64sHBB", each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2, each["kind"], 1)
        + struct.pack("<III36xIQ", _FREE, each["next"], each["child"], each["start"], each["size"])
        for each in entries
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack(
        "<8I", table_sectors, directory_start, 0, 4096, small_start, -(-len(small_table) // 128), _END, 0
    )
    header += struct.pack(f"<{table_sectors}I", *range(table_sectors))
    table += [_FREE] * (128 * table_sectors - len(table))
    tables = [sectors(struct.pack(f"<{len(each)}I", *each), b"\xff") for each in (table, small_table)]
    return sectors(header, b"\xff") + tables[0] + bytes(large) + sectors(small) + tables[1] + sectors(directory)
