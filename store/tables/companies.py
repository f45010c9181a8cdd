"""Companies' financial reports, the files of disclosures, and the archive of the indices."""

from sqlalchemy import Boolean, Column, Date, Integer, Table, Text

from store.columns import Exact
from store.tables.declaring import PUBLIC, metadata

company_reports = Table(
    "company_reports",
    metadata,
    Column("symbol", Text, primary_key=True),
    Column("year", Integer, primary_key=True),
    Column("quarter", Integer, primary_key=True),
    *(Column(name, Exact) for name in ("eps", "book_value", "profit", "paid_up_capital")),
    Column("filed_on", Date),
    Column("source", Text, nullable=False),
    info=PUBLIC,
)
"""The columns are those of `market.values.Report`."""

disclosure_files = Table(
    "disclosure_files",
    metadata,
    Column("disclosure_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("path", Text, nullable=False),
    info=PUBLIC,
)
"""Where the feed keeps each attachment. The files themselves are not stored."""

index_months = Table(
    "index_months",
    metadata,
    Column("month", Text, primary_key=True),
    Column("loaded", Boolean, nullable=False),
    info=PUBLIC,
)
"""The months that the archive of the indices offers, such as 1997-07."""
