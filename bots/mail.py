"""E-mail, over SMTP. It only sends."""

import asyncio
import mimetypes
import ssl
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from functools import cached_property

import aiosmtplib

from config.settings import Settings
from messaging.channel import Pace, TryLater, Unreachable
from messaging.events import EMAIL
from messaging.replies import Outgoing

_SECONDS = 30
_CONNECTIONS = 2
_POLICY = SMTP.clone(cte_type="7bit")  # not every server takes Devanagari unencoded


class Mailer:
    """Sends the outbox's e-mail through the operator's SMTP server."""

    platform = EMAIL
    pace = Pace(direct_chat=1, shared_chat=1, overall=0.2)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._turnstile = asyncio.Semaphore(_CONNECTIONS)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self._settings.smtp_ca_file)

    async def connection(self) -> aiosmtplib.SMTP:
        """Entering it connects and signs in."""
        settings, password = self._settings, self._settings.smtp_password
        return aiosmtplib.SMTP(
            hostname=settings.smtp_host,
            port=settings.smtp_port,
            username=settings.smtp_user,
            password=password.get_secret_value() if password else None,
            use_tls=settings.smtp_security == "tls",
            start_tls=settings.smtp_security == "starttls",
            tls_context=await asyncio.to_thread(lambda: self._tls),
            timeout=_SECONDS,
        )

    async def send(self, outgoing: Outgoing) -> str:
        letter = await asyncio.to_thread(self._letter, outgoing)
        # Only codes are passed on, since a server's own words would put the address in the log.
        try:
            async with self._turnstile, await self.connection() as server:
                await server.send_message(letter)
        except aiosmtplib.SMTPRecipientsRefused as error:
            raise _meaning(error.recipients[0]) from error
        except aiosmtplib.SMTPResponseException as error:
            raise _meaning(error) from error
        except (aiosmtplib.SMTPException, OSError) as error:
            raise TryLater(f"SMTP: {type(error).__name__}") from error
        return ""

    def _letter(self, outgoing: Outgoing) -> EmailMessage:
        sender, post = str(self._settings.smtp_from), outgoing.post
        letter = EmailMessage(_POLICY)
        letter["From"], letter["To"] = sender, outgoing.address.chat
        letter["Subject"] = f"NEPSE Mitra: {_subject(post.body.text)}"
        letter["Date"] = formatdate(usegmt=True)
        letter["Message-ID"] = make_msgid(domain=sender.partition("@")[2])
        letter["Auto-Submitted"] = "auto-generated"
        letter.set_content(post.body.text)
        if post.file:
            kind = mimetypes.guess_type(post.file.name)[0] or "application/octet-stream"
            main, _, sub = kind.partition("/")
            letter.add_attachment(post.file.content, main, sub, filename=post.file.name)
        return letter

    async def close(self) -> None:
        """Each letter has its own connection."""


def _meaning(error: aiosmtplib.SMTPResponseException) -> Exception:
    reason = f"SMTP: {type(error).__name__} {error.code}"
    return Unreachable(reason) if error.code >= 500 else TryLater(reason)


def _subject(text: str) -> str:
    """The title, up to any name that a user chose. A mail reader would decode =?…?= in one."""
    return text.splitlines()[0].partition(" · ")[0].replace("=?", "= ?")[:120]
