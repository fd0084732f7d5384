"""The report as one HTML file, with no script and no request."""

from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from metrics.report.blocks import Report
from metrics.report.formats.layout import lay_out

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"


def data_url(svg: str) -> str:
    # As images, figures cannot share ids or styles with each other or with the page.
    return "data:image/svg+xml," + quote(svg, safe=" /:=;,()")


@cache
def load_template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_url"] = data_url
    return environment.get_template("report.html")


def render_html(report: Report) -> str:
    return load_template().render(lay_out(report), policy=POLICY)
