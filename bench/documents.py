"""The least of a docx, an xlsx and a PDF that holds a given text."""

import io
import zipfile

SCHEMAS = "http://schemas.openxmlformats.org"


def docx(paragraphs: list[str]) -> bytes:
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    namespace = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"'
    main = f"<w:document {namespace}><w:body>{body}</w:body></w:document>"
    return package({"word/document.xml": main})


def xlsx(texts: list[str]) -> bytes:
    """Each row has a text and a number."""
    row = '<row><c t="inlineStr"><is><t>{}</t></is></c><c><v>1.5</v></c></row>'
    rows = "".join(map(row.format, texts))
    namespace = f'xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"'
    sheets = '<sheets><sheet name="One" sheetId="1" r:id="rId1"/></sheets>'
    members = {
        "xl/workbook.xml": f"<workbook {namespace}>{sheets}</workbook>",
        "xl/_rels/workbook.xml.rels": relationship("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    return package(members)


def package(members: dict[str, str]) -> bytes:
    """The first member is the main one."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relationship("officeDocument", next(iter(members))))
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def relationship(kind: str, target: str) -> str:
    kind = f"{SCHEMAS}/officeDocument/2006/relationships/{kind}"
    one = f'<Relationship Id="rId1" Type="{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{one}</Relationships>'


def pdf(lines_by_page: list[list[str]]) -> bytes:
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(lines_by_page)))
    shared = "/MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(lines_by_page)} {shared} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in lines_by_page:
        text = "BT /F 10 Tf 14 TL 72 740 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(text)} >>\nstream\n{text}\nendstream")
    file, table = bytearray(b"%PDF-1.4\n"), ["0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(f"{len(file):010} 00000 n \n")
        file += f"{number} 0 obj\n{body}\nendobj\n".encode()
    trailer = f"trailer\n<< /Size {len(table)} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + f"xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode()
