"""The shop's figures, charts and PDFs, ready-made for lessons whose subject is the tool."""

import logging
from collections import defaultdict
from io import BytesIO
from pathlib import Path
from typing import Any

from toolcourse.practice.database import rows

# matplotlib logs a notice while it first lists the fonts, which would land in the learner's cell.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def sales_in(month: str) -> list[dict[str, Any]]:
    """Each product's sales in a month such as 2026-03, largest first, less cancelled orders."""
    found = rows(
        "SELECT name, category, SUM(quantity), SUM(quantity * unit_price_cents) / 100.0 AS revenue "
        "FROM orders JOIN order_items ON order_id = orders.id "
        "JOIN products ON products.id = product_id "
        "WHERE substr(placed_on, 1, 7) = ? AND status != 'cancelled' "
        "GROUP BY products.id ORDER BY revenue DESC, name",
        month,
    )
    columns = ("product", "category", "units", "revenue_eur")
    return [dict(zip(columns, row, strict=True)) for row in found]


def products_below(stock: int) -> list[dict[str, Any]]:
    """The products that have fewer than this in stock, lowest first."""
    found = rows("SELECT name, stock FROM products WHERE stock < ? ORDER BY stock, name", stock)
    return [{"product": name, "stock": left} for name, left in found]


def fetch_invoice(order_id: int) -> dict[str, Any] | None:
    """What an order's invoice shows, or None if the order is unknown or was cancelled."""
    customer = rows(
        "SELECT name FROM orders JOIN customers ON customers.id = customer_id "
        "WHERE orders.id = ? AND status != 'cancelled'",
        order_id,
    )
    if not customer:
        return None
    lines = rows(
        "SELECT name, quantity, quantity * unit_price_cents FROM order_items "
        "JOIN products ON products.id = product_id WHERE order_id = ? ORDER BY name",
        order_id,
    )
    return {
        "order_id": order_id,
        "customer": customer[0][0],
        "items": [
            {"product": name, "quantity": quantity, "amount_eur": cents / 100}
            for name, quantity, cents in lines
        ],
        "total_eur": sum(cents for _, _, cents in lines) / 100,
    }


def category_chart(sales: list[dict[str, Any]]) -> bytes:
    """A bar chart of the revenue in each category, as the contents of a PNG file."""
    from matplotlib.figure import Figure  # not pyplot, whose current figure all threads share

    revenue: defaultdict[str, float] = defaultdict(float)
    for row in sales:
        revenue[row["category"]] += row["revenue_eur"]
    categories = sorted(revenue, key=lambda category: revenue[category])
    figure = Figure(figsize=(5, 2.4), layout="constrained")
    axes = figure.subplots(subplot_kw={"title": "Sales by category", "xlabel": "Euros"})
    axes.barh(categories, [revenue[category] for category in categories])
    png = BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def make_pdf(invoice: dict[str, Any]) -> bytes:
    """An invoice from `fetch_invoice`, as the contents of a PDF file."""
    from fpdf import FPDF
    from matplotlib import get_data_path

    pdf = FPDF()
    pdf.add_page()
    # By default the built-in fonts accept only Latin-1: no euro sign, and no name like Łucja.
    pdf.add_font("DejaVu", fname=Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    pdf.set_font("DejaVu", size=12)
    pdf.write(8, f"Invoice for order {invoice['order_id']}\nCustomer: {invoice['customer']}\n\n")
    with pdf.table(first_row_as_headings=False) as table:  # headings would need a bold font
        table.row(["Product", "Quantity", "Amount"])
        for item in invoice["items"]:
            table.row([item["product"], str(item["quantity"]), f"€{item['amount_eur']:.2f}"])
        table.row(["Total", "", f"€{invoice['total_eur']:.2f}"])
    return bytes(pdf.output())


def pdf_text(pdf: bytes) -> str:
    """The text on a PDF's pages."""
    from pypdf import PdfReader

    return "\n".join(page.extract_text() for page in PdfReader(BytesIO(pdf)).pages)
