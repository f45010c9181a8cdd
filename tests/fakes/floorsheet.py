"""Made-up trades and brokers, in the shapes that NEPSE and yonepse's archive give them."""

from itertools import cycle

BROKERS = {58: "Narayani Securities Co. Ltd.", 45: "Karnali Capital Pvt. Ltd.", 34: "Gandaki Stock"}
BROKERS |= {101: "KOSHI SECURITIES PRIVATE LIMITED"}
_FILLS = ((58, 45, 100_000), (34, 58, 20_000), (101, 45, 3_000), (58, 58, 456))
"""Buyer, seller and units. They add up to each security's volume on the fake exchange."""


def members():
    return [
        {"id": 100 + at, "memberCode": code, "memberName": name, "isDealer": "N"}
        | {"authorizedContactPerson": "A. Person", "authorizedContactPersonNumber": "9800000000"}
        for at, (code, name) in enumerate(BROKERS.items())
    ]


def trades(day, companies, named=True):
    """NEPSE's rows, newest first. It names no brokers until the close."""
    fills = [(company, *fill) for company in companies for fill in _FILLS]
    rows = [
        {
            "contractId": int(f"{day.replace('-', '')}0{stream}{count:06}"),
            "stockSymbol": company.symbol,
            "stockId": company.id,
            "buyerMemberId": str(buyer) if named else None,
            "sellerMemberId": str(seller) if named else None,
            "contractQuantity": units,
            "contractRate": company.price,
            "contractAmount": round(units * company.price, 2),
            "businessDate": day,
        }
        for stream, (count, (company, buyer, seller, units)) in zip(
            cycle((1, 3)), enumerate(fills, start=1)
        )
    ]
    return sorted(rows, key=lambda row: -row["contractId"])


def reply(page, rows):
    return {"floorsheets": page} | _totals(rows)


def archived(day, rows):
    columns = ["contractId", "stockId", "buyer", "seller", "qty", "rate", "amount", "time"]
    transactions = [
        [
            *(row["contractId"], row["stockId"]),
            *(int(row["buyerMemberId"]), int(row["sellerMemberId"])),
            *(row["contractQuantity"], row["contractRate"], row["contractAmount"], ""),
        ]
        for row in rows
    ]
    return {"date": day, **_totals(rows), "columns": columns, "transactions": transactions}


def _totals(rows):
    return {
        "totalAmount": round(sum(row["contractAmount"] for row in rows), 2),
        "totalQty": sum(row["contractQuantity"] for row in rows),
        "totalTrades": len(rows),
    }
