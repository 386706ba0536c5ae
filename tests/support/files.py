"""Small real files of each kind that can be attached."""

import hashlib
import io
import tarfile
import zipfile

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from pypdf import PdfWriter

from tests.support.people import E

CSV = b"item,amount\nRent,007\nFee,NA\n"


def saved(save):
    out = io.BytesIO()
    save(out)
    return out.getvalue()


def image(kind="PNG", size=(64, 48)):
    return saved(lambda out: Image.linear_gradient("L").resize(size).save(out, kind))


def pdf(**passwords):
    writer = PdfWriter()
    writer.add_blank_page(200, 200)
    if passwords:
        writer.encrypt(**passwords)
    return saved(writer.write)


def xlsx(cells, adjust=lambda book: None):
    """`cells` maps a place such as "B2" to a value, or to a value and its format."""
    book = openpyxl.Workbook()
    book.active.title = "Fees"
    for place, given in cells.items():
        cell = book.active[place]
        cell.value, cell.number_format = given if isinstance(given, tuple) else (given, "General")
    adjust(book)
    return saved(book.save)


def zipped(parts):
    def save(out):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    return saved(save)


def tarred(content):
    def save(out):
        with tarfile.open(fileobj=out, mode="w") as archive:
            member = tarfile.TarInfo("tasks.jsonl")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))

    return saved(save)


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = f'<office:spreadsheet><table:table table:name="Fees">{rows}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body>{body}</office:body>"
            "</office:document-content>",
        }
    )


def reference(content, media_type):
    return {"sha256": hashlib.sha256(content).hexdigest(), "media_type": media_type}


def upload(user, content, expect=201, path=E):
    """Under a name and a type that say nothing true."""
    sent = SimpleUploadedFile("file.html", content, "text/html")
    response = user.api.client.post(f"/api/v1/{path}files/", {"file": sent})
    assert response.status_code == expect, response.content
    return response.json()
