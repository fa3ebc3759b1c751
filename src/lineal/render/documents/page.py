"""A document as one HTML file, which runs nothing and loads nothing."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

from lineal.render.documents.columns import without_blanks
from lineal.render.documents.drawing import drawn
from lineal.render.documents.folding import pieces
from lineal.render.documents.legible import legible
from lineal.render.documents.parts import Document


def to_html(document: Document) -> str:
    return _template().render(document=legible(document))


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(drawn=drawn, pieces=pieces, without_blanks=without_blanks)
    return environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
