"""Column types that come back exactly as they went in, on any database."""

from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from sqlalchemy import BigInteger, Dialect, TypeDecorator

TOO_LARGE = 10**14
"""An `Exact` column can hold any figure that is nearer to zero than this."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def microseconds(moment: datetime) -> int:
    """What a `Moment` column holds."""
    return (moment - _EPOCH) // _MICROSECOND


def ten_thousandths(value: Decimal | None) -> int | None:
    """What an `Exact` column holds."""
    return None if value is None else int(value.scaleb(4).to_integral_value(ROUND_HALF_UP))


def from_ten_thousandths(value: int | None) -> Decimal | None:
    return None if value is None else Decimal(value).scaleb(-4)


class Exact(TypeDecorator[Decimal]):
    """A decimal, stored as a whole number of ten-thousandths: MeroShare keeps four places."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return ten_thousandths(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> Decimal | None:
        return from_ten_thousandths(value)


class Moment(TypeDecorator[datetime]):
    """An aware time, stored as microseconds since 1970."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND
