"""Formats that are not read, known by their first bytes, and what to do with each."""

import re

_AS_TEXT = "save it as plain text or HTML"
_UNPACK = "unpack it first"
_NO_TEXT = "it holds no text"
_SIGNATURES = [
    (rb"\s*%PDF-\d", "a PDF", "convert it to text first, as pdftotext does"),
    (rb"(?:\xef\xbb\xbf)?\s*\{\\rtf", "an RTF document", _AS_TEXT),
    (rb"%!PS", "a PostScript file", "convert it to text first"),
    (rb"\x1f\x8b\x08", "a gzip file", _UNPACK),
    (rb"BZh\d1AY&SY", "a bzip2 file", _UNPACK),
    (rb"\xfd7zXZ\0", "an xz file", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard file", _UNPACK),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"(?s:.{257})ustar(?:\0|  \0)", "a tar archive", _UNPACK),
    (rb"\x89PNG", "a PNG image", _NO_TEXT),
    (rb"\xff\xd8\xff", "a JPEG image", _NO_TEXT),
    (rb"GIF8[79]a", "a GIF image", _NO_TEXT),
    (rb"II\*\0|MM\0\*", "a TIFF image", _NO_TEXT),
    (rb"RIFF(?s:.{4})WEBP", "a WebP image", _NO_TEXT),
    (rb"ID3[\2-\4]|OggS\0|\0(?s:.{3})ftyp|RIFF(?s:.{4})WAVE", "a sound, film or photo", _NO_TEXT),
    (rb"SQLite format 3\0", "an SQLite database", "export its table as CSV"),
    (rb"PAR1\x15", "a Parquet file", "export it as CSV or JSON Lines"),
    (rb"bplist00", "a Safari web archive or a property list", "save the page as HTML"),
    (rb"!BDN", "an Outlook mailbox (PST)", "export its messages as .eml or mbox"),
]
_ZIP = b"PK\3\4"
_COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# These two containers are told apart by the names of their parts.
_ZIP_PARTS = {
    b"word/document": ("a Word document (docx)", _AS_TEXT),
    b"ppt/presentation": ("a PowerPoint presentation (pptx)", "save its outline as plain text"),
    b"opendocument.text": ("an OpenDocument text (odt)", _AS_TEXT),
    b"opendocument.presentation": ("an OpenDocument presentation (odp)", _AS_TEXT),
    b"application/epub": ("an EPUB book", "convert it to text first"),
    b"Index/Document.iwa": ("a Pages, Numbers or Keynote file", "export it as text or CSV"),
    b"xl/workbook.bin": ("a binary Excel workbook (xlsb)", "save it as .xlsx"),
}
_COMPOUND_PARTS = {
    "EncryptedPackage": ("an Office file with a password", "save it without one"),
    "__substg1.0_": ("an Outlook message (msg)", "save it as .eml"),
    "WordDocument": ("a Word document (doc)", _AS_TEXT),
    "PowerPoint Document": ("a PowerPoint presentation (ppt)", "save its outline as plain text"),
}
_BY_SUFFIX = {
    ".docx": _ZIP_PARTS[b"word/document"],
    ".pptx": _ZIP_PARTS[b"ppt/presentation"],
    ".doc": _COMPOUND_PARTS["WordDocument"],
    ".msg": _COMPOUND_PARTS["__substg1.0_"],
}


def is_container(start: bytes) -> bool:
    """Whether this may be a workbook, which only the whole file can tell."""
    return start.startswith((_ZIP, _COMPOUND))


def foreign_format(start: bytes) -> str | None:
    """Why a file that begins so is not read, if it is of a known format."""
    for signature, name, advice in _SIGNATURES:
        if re.match(signature, start):
            return _cause(name, advice)
    return None


def foreign_container(data: bytes, suffix: str) -> str:
    if data.startswith(_ZIP):
        parts, other = _ZIP_PARTS, ("a ZIP archive", _UNPACK)
    else:
        parts = {name.encode("utf-16-le"): kind for name, kind in _COMPOUND_PARTS.items()}
        other = ("an old Office file", "save it as plain text or .xlsx")
    found = next((kind for part, kind in parts.items() if part in data), None)
    if not found and suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return "the workbook is damaged or cut off"
    return _cause(*(found or _BY_SUFFIX.get(suffix, other)))


def _cause(name: str, advice: str) -> str:
    return f"this is {name}, a format that is not read; {advice}"
