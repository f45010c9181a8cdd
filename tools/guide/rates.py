"""The rates that articles quote. They come from the rules, so the two cannot disagree."""

from datetime import date

from market.rules import Rules, Scale, in_force
from messaging.words import Words

_WEEK = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")


def rates_on(day: date, rules: Rules, words: Words) -> dict[str, str]:
    """The text for each placeholder that an article may have."""
    fees, tax = in_force(rules.fees, day), in_force(rules.gains_tax, day)
    hours, par = in_force(rules.hours, day), in_force(rules.par, day)
    lot, tick = in_force(rules.lot, day), in_force(rules.tick, day)
    weekdays = zip(_WEEK, words("guide.weekdays").split(), strict=True)
    trading_days = in_force(rules.week, day).days
    return {
        "slash": words.slash,
        "days": ", ".join(name for key, name in weekdays if key in trading_days),
        "pre_open": f"{hours.pre_open:%H:%M}",
        "open": f"{hours.open:%H:%M}",
        "close": f"{hours.close:%H:%M}",
        "daily_limit": words.rate(in_force(rules.daily_limit, day).percent),
        "settlement": str(in_force(rules.settlement, day).trading_days),
        "lot": str(lot.usual),
        "fund_lot": str(lot.mutual_fund),
        "tick": words.show(tick.usual),
        "fund_tick": words.show(tick.mutual_fund),
        "par": words.units(par.usual),
        "fund_par": words.units(par.mutual_fund),
        "commissions": _commissions(fees.equity, words),
        "least_commission": words.units(fees.equity.minimum),
        "sebon_fee": words.rate(fees.equity.sebon_percent),
        "dp_charge": words.units(fees.dp_charge),
        "short_days": str(tax.short_days),
        "short_tax": words.rate(tax.short_percent),
        "long_tax": words.rate(tax.long_percent),
        "institution_tax": words.rate(tax.institution_percent),
        "tax_caution": "" if tax.confirmed else words("guide.unconfirmed_tax"),
        "dividend_tax": words.rate(in_force(rules.dividend_tax, day).percent),
    }


def _commissions(scale: Scale, words: Words) -> str:
    slabs = [
        words("guide.slab", amount=words.units(amount), rate=words.rate(percent))
        for amount, percent in zip(scale.up_to, scale.percents, strict=False)
    ]
    return "\n".join([*slabs, words("guide.last_slab", rate=words.rate(scale.percents[-1]))])
