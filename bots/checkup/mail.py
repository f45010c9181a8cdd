"""Checks the SMTP server as far as naming the sender. No letter is sent."""

import ssl

import aiosmtplib

from bots.checkup.findings import Findings, failure, note, ok
from bots.mail import Mailer
from config.settings import Settings

_SECURITY = "MITRA_SMTP_SECURITY is usually starttls on port 587, and tls on port 465."


async def check_mail(settings: Settings) -> Findings:
    if not (settings.smtp_host and settings.smtp_from):
        yield note("With no MITRA_SMTP_HOST, e-mail is not offered.")
        return
    server = f"{settings.smtp_host}:{settings.smtp_port}"
    try:
        async with await Mailer(settings).connection() as connection:
            await connection.mail(settings.smtp_from)
            await connection.rset()
    except (aiosmtplib.SMTPException, OSError) as error:
        yield failure(f"{server}: {error}", _mend(error))
    else:
        yield ok(f"{server} takes mail from {settings.smtp_from}. None was sent.")


def _mend(error: Exception) -> str:
    match error:
        case aiosmtplib.SMTPAuthenticationError() | aiosmtplib.SMTPSenderRefused(code=530):
            return (
                "Check MITRA_SMTP_USER and MITRA_SMTP_PASSWORD; many providers want an app "
                f"password. {_SECURITY}"
            )
        case aiosmtplib.SMTPSenderRefused():
            return "Set MITRA_SMTP_FROM to an address that this account may send from."
    if any(isinstance(e, ssl.SSLCertVerificationError) for e in (error, error.__cause__)):
        return (
            "MITRA_SMTP_HOST must be the name on the server's certificate. For a private server, "
            "name its CA's certificate in MITRA_SMTP_CA_FILE."
        )
    return f"Check MITRA_SMTP_HOST, and that no firewall blocks MITRA_SMTP_PORT. {_SECURITY}"
