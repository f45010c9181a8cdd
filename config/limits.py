"""Every limit, with its default. docs/settings.md explains each."""

from decimal import Decimal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt


class Limits(BaseModel):
    """The limits that an operator can set with `MITRA_LIMITS__NAME`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    messages_per_minute: PositiveInt = 20
    taps_per_minute: PositiveInt = 60
    message_characters: PositiveInt = 4000
    file_bytes: PositiveInt = 5_000_000
    waiting_messages: PositiveInt = 500

    rounds_per_turn: PositiveInt = 8
    tool_calls_per_turn: PositiveInt = 16
    conversation_tool_calls_per_hour: PositiveInt = 600
    user_tool_calls_per_hour: PositiveInt = 1000

    pending_cards: PositiveInt = 10
    card_seconds: PositiveInt = 600
    approved_actions: NonNegativeInt = 30
    approved_actions_seconds: PositiveInt = 3600

    user_daily_spend_usd: Decimal = Field(Decimal("0.50"), ge=0, le=1_000_000)
    daily_spend_usd: Decimal = Field(Decimal(10), ge=0, le=1_000_000)

    order_rupees: PositiveInt = 500_000
    order_rupees_per_day: PositiveInt = 2_000_000
    alerts: PositiveInt = 100
    emails_per_day: PositiveInt = 30
    email_codes_per_day: PositiveInt = 3
    email_code_attempts: PositiveInt = 5
    access_requests_per_day: PositiveInt = 1
    all_access_requests_per_day: PositiveInt = 20

    answer_tokens: PositiveInt = 4096
    history_characters: PositiveInt = 60_000
    result_characters: int = Field(4000, ge=1000)
    tool_seconds: PositiveFloat = 30
    turn_seconds: PositiveFloat = 120
    drain_seconds: PositiveFloat = 20
    lease_seconds: float = Field(20, ge=1)
