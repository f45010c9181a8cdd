"""Small exports in the real layouts. The figures are made up."""

import csv
import io

from openpyxl import Workbook

DEMAT, CLIENT = "1301230000456789", "SAMPLE CLIENT"

VALUES = [
    ["S.N", "Scrip", "Current Balance", "Last Closing Price", "Value as of Last Closing Price"],
    ["1", "NABIL", "1100.0", "612.3", "673530.00"],
    ["2", "OPENFUND", "250.5", "10.0", "2505.00"],
    ["Total :", " ", " ", " ", "676035.00"],
]
WACC = [
    [
        "S.N",
        "Demat",
        "Scrip Name",
        "WACC Calculated Quantity",
        "WACC Rate",
        "Last Modification Date",
    ],
    ["1", DEMAT, "NABIL", "1000", "501.6500", "2025-03-05 18:20:07"],
    ["2", DEMAT, "SOLD", "70", "202.412", "2025-04-22 18:20:07"],
]
HISTORY = [
    [
        "S.N",
        "Scrip",
        "Transaction Date",
        "Credit Quantity",
        "Debit Quantity",
        "Balance After Transaction",
        "History Description",
    ],
    ["1", "NABIL", "2026-01-28", "100", "-", "1100.0", "CA-Bonus 00090617 Cr Current Balance"],
    ["2", "NABIL", "2025-03-05", "1000", "-", "1000.0", f"ON-CR TD:1 TX:2 {DEMAT} SET:3"],
]
TRADES = [
    [
        "CLIENT NAME",
        "SYMBOL",
        "EXCHANGE TRADE ID",
        "TRADE DATE",
        "BUY/SELL",
        "TRADE QTY",
        "PRICE(NPR)",
    ],
    [CLIENT, "NABIL", "2025030301000004", "", "Buy", 1000.0, 500.00000000000006],
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(rows):
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()
