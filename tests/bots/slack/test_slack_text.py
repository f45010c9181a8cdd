"""What a person typed on Slack, told from Slack's markup."""

import pytest

from bots.slack.incoming import Workspace


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("screen price<300 change>2", "screen price<300 change>2"),
        ("screen price&lt;300 change&gt;2", "screen price<300 change>2"),
        ("alert NABIL <500 or |600>", "alert NABIL <500 or |600>"),
        ("is pe<eps>0, P&L&copy", "is pe<eps>0, P&L&copy"),
        ("&amp;lt; &lt;@UBOT&gt;", "&lt; <@UBOT>"),
        ("<@UBOT> pe<9 <https://a.example/?x=1&amp;y=2>", "pe<9 https://a.example/?x=1&y=2"),
        ("email <mailto:a@b.example|a@b.example>", "email a@b.example"),
        ("<@U12|asha> in <#C12|shares> <!here>", "asha in shares <!here>"),
    ],
)
def test_typed_brackets_survive_beside_links_and_mentions(sent, read):
    workspace = Workspace("T1", "UBOT")
    command = {"command": "/mitra", "channel_id": "D1", "user_id": "U1", "trigger_id": "1"}
    event = {"type": "message", "channel": "D1", "user": "U1", "ts": "1", "text": sent}

    for body in (command | {"text": sent}, {"type": "event_callback", "event": event}):
        assert workspace.translate(body)[1].text == read
