"""Every file of the site, by its path there."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.filters import do_mark_safe
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from course_lib.exercises.display import code_block
from course_tools.cell_roles import has_tag
from course_tools.site_pages.article import Article, markdown
from course_tools.site_pages.outline import INDEX, SEARCH, Outline, Page

HERE = Path(__file__).parent
STATIC = HERE / "static"
CODE_STYLE, PASSAGES = "code.css", "passages.js"
PAGE_FORMAT = "text/x-page"  # HTML that needs no kernel, among the formats of an output

_templates = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["PAGE_FORMAT"] = PAGE_FORMAT
_templates.filters["markdown"] = lambda text: do_mark_safe(markdown(text))
_templates.filters["code"] = lambda code: do_mark_safe(markdown(code_block(code)))


def file_names(outline: Outline) -> list[str]:
    """Known before any lesson has run."""
    pages = [page.file for page in (*outline.notebooks, *outline.manual)]
    return [INDEX, SEARCH, CODE_STYLE, PASSAGES, *pages, *_static_files()]


def site_files(outline: Outline) -> dict[str, bytes]:
    """With the outputs that the outline's notebooks hold by now."""
    articles: dict[Page, Article] = {}
    for shown in outline.notebooks:
        articles[shown] = Article(_render("notebook.html", page=shown), outline.address)
    for manual in outline.manual:
        articles[manual] = Article(markdown(manual.markdown), outline.address)
    articles[outline.glossary].anchor_terms()

    texts = {
        page.file: _render("article.html", outline=outline, page=page, article=article)
        for page, article in articles.items()
    }
    texts[INDEX] = _render("front.html", outline=outline, page=Page(INDEX, ""), cover=cover)
    texts[SEARCH] = _render("search.html", outline=outline, page=Page(SEARCH, "Search"))
    texts[PASSAGES] = _passages_script(articles)
    texts[CODE_STYLE] = _code_style()
    static = {name: file.read_bytes() for name, file in _static_files().items()}
    return static | {name: text.encode() for name, text in texts.items()}


def cover(notebook: NotebookNode) -> NotebookNode | None:
    """The picture of the cell tagged `cover`, or else the first that gives no Predict away."""
    cells = sorted(
        notebook.cells, key=lambda cell: (not has_tag(cell, "cover"), has_tag(cell, "reveal"))
    )
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return next((output for output in outputs if "image/png" in output.get("data", {})), None)


def _render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def _static_files() -> dict[str, Path]:
    files = (file for file in sorted(STATIC.rglob("[!.]*")) if file.is_file())
    return {file.relative_to(STATIC).as_posix(): file for file in files}


def _passages_script(articles: dict[Page, Article]) -> str:
    """A script, since a page that is opened from a file may not fetch data."""
    passages = [
        {"id": f"{page.file}#{p.anchor}", "page": page.title, "heading": p.heading, "text": p.text}
        for page, article in articles.items()
        for p in article.passages()
    ]
    return f"const PASSAGES = {json.dumps(passages)};\n"


def _code_style() -> str:
    themes = {"print, (prefers-color-scheme: light)": "xcode"}
    themes["screen and (prefers-color-scheme: dark)"] = "github-dark"
    lines = []
    for medium, style in themes.items():
        rules = HtmlFormatter(style=style).get_token_style_defs(".highlight")
        lines += [f"@media {medium} {{", *rules, "}"]
    return "\n".join(lines)
