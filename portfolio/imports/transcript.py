"""What a model may say of a picture. The schema has no place for a name or for free text."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class PrintedRow(_Closed):
    """One row of a table. Each cell is as printed, or empty if it is not shown."""

    symbol: str = Field(description="The scrip, symbol or company code")
    side: Literal["buy", "sell", ""] = Field(description="Only for a trade")
    quantity: str = Field(description="Current balance, WACC quantity or traded quantity")
    price: str = Field(description="Last closing price, WACC rate or the trade's rate")
    amount: str = Field(description="The value at that price, before any fee or tax")
    date: str = Field(
        description="The trade's or bill's date, or the WACC's last modification, as YYYY-MM-DD. "
        "Keep a Bikram Sambat date in that calendar"
    )
    trade_id: str = Field(description="The exchange trade id, contract or transaction number")
    legible: bool = Field(description="False if any of these cells is blurred, covered or cut off")


class PrintedCharges(_Closed):
    """A bill's totals. Each is as printed, or empty if it has no total of its own."""

    commission: str = Field(description="The broker's commission")
    sebon_fee: str = Field(description="The SEBON or SEBO fee")
    dp_charge: str = Field(description="The DP charge or amount")
    gains_tax: str = Field(description="The capital gains tax, or CGT")
    net_amount: str = Field(description="The net amount payable or receivable")


class PrintedTable(_Closed):
    """One list or bill, however many pictures it runs over."""

    kind: Literal["portfolio", "wacc", "trades", "bill"]
    rows: list[PrintedRow]
    total: str = Field(description="The printed total of the amounts, before fees, or empty")
    charges: PrintedCharges | None = Field(None, description="Only for a bill")


class Transcript(_Closed):
    """The tables in the pictures. There are none if the pictures show something else."""

    tables: list[PrintedTable]
