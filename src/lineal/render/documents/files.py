"""A report's result as a document, and as the content of a file."""

from importlib import import_module
from pathlib import Path
from typing import Literal

from lineal.render.documents.parts import Document
from lineal.render.formats import to_json

Kind = Literal["erasure", "exposure", "audit", "model", "trust"]
FileFormat = Literal["text", "json", "html", "pdf"]
_SUFFIXES: dict[str, FileFormat] = {
    ".txt": "text",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
}
_TEXT_WIDTH = 100


def document_of(kind: Kind, result: object) -> Document:
    document: Document = import_module(f"lineal.render.documents.{kind}").document(result)
    return document


def format_of(file: Path) -> FileFormat | None:
    return _SUFFIXES.get(file.suffix.lower())


def content_of(result: object, document: Document, format: FileFormat) -> bytes:
    if format == "json":
        return f"{to_json(result, indent=2)}\n".encode()
    if format == "html":
        from lineal.render.documents.page import to_html

        return to_html(document).encode()
    if format == "pdf":
        from lineal.render.documents.printed import to_pdf

        return to_pdf(document)
    from lineal.render.documents.terminal import document_lines

    lines = document_lines(document, _TEXT_WIDTH, None)
    return "".join(f"{line.plain}\n" for line in lines).encode()
