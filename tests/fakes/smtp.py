"""A real SMTP server, which takes nothing before STARTTLS and a password."""

import asyncio
import ssl
from email import message_from_bytes, policy

import trustme
from aiosmtpd.smtp import SMTP, AuthResult

USER, PASSWORD = "mitra", "an-smtp-password"


class MailServer:
    def __init__(self, folder):
        self.letters = []
        """Each with its envelope's recipients as `recipients`."""
        self.refusals = []
        """The replies to the next recipients, such as "451 Try later"."""
        self._ca_file = folder / "smtp-ca.pem"

    async def __aenter__(self):
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(self._ca_file)
        strict = {"tls_context": tls, "require_starttls": True, "auth_required": True}
        self._server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(self, hostname="mail.test", authenticator=_sign_in, **strict), "127.0.0.1"
        )
        return self

    async def __aexit__(self, *_):
        self._server.close()

    def settings(self):
        return {
            "smtp_host": "127.0.0.1",
            "smtp_port": self._server.sockets[0].getsockname()[1],
            "smtp_from": "mitra@example.org",
            "smtp_user": USER,
            "smtp_password": PASSWORD,
            "smtp_ca_file": self._ca_file,
        }

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals:
            return self.refusals.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if not envelope.content.isascii():
            return "554 Only 7-bit mail"
        letter = message_from_bytes(envelope.content, policy=policy.default)
        letter.recipients, letter.text = envelope.rcpt_tos, letter.get_body().get_content()
        self.letters.append(letter)
        return "250 OK"


def _sign_in(server, session, envelope, mechanism, given):
    right = (given.login, given.password) == (USER.encode(), PASSWORD.encode())
    return AuthResult(success=right, handled=False)
