"""An operator follows `doctor`'s advice when NEPSE leaves out its issuer's certificate."""

import asyncio
import os
import shutil
import ssl
from datetime import UTC, datetime

import certifi
import trustme
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from bots.checkup.market import checks
from tests.fakes.nepse import FakeNepse
from tests.fakes.server import Server
from tests.shared import require


def serving_alone(issuer, issuer_url, folder):
    """TLS with a certificate that, like a public one, names where its issuer's can be fetched."""
    issued = issuer.issue_cert("127.0.0.1")
    plain = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    builder = x509.CertificateBuilder(
        plain.issuer,
        plain.subject,
        plain.public_key(),
        plain.serial_number,
        plain.not_valid_before_utc.replace(tzinfo=None),
        plain.not_valid_after_utc.replace(tzinfo=None),
        list(plain.extensions),
    )
    where = x509.AccessDescription(
        x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
    )
    key = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
    builder = builder.add_extension(x509.AuthorityInformationAccess([where]), critical=False)
    pem = builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    (folder / "served.pem").write_bytes(issued.private_key_pem.bytes() + pem)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(folder / "served.pem")
    return tls


async def findings(program):
    return [finding async for finding in checks(program.settings, program.clock)["NEPSE"]]


async def run(commands, folder, roots):
    environment = {"PATH": os.environ["PATH"], "SSL_CERT_FILE": str(roots)}
    shell = await asyncio.create_subprocess_shell(
        "\n".join(commands), cwd=folder, env=environment, stdout=asyncio.subprocess.PIPE
    )
    return (await shell.communicate())[0].decode()


async def test_the_printed_commands_complete_the_chain(program, tmp_path, monkeypatch):
    require(shutil.which("openssl") and shutil.which("curl"), "openssl and curl")
    root, roots, strangers = trustme.CA(), tmp_path / "roots.pem", certifi.where()
    root.cert_pem.write_to_path(roots)
    monkeypatch.setattr(certifi, "where", lambda: str(roots))
    issuer, authority, nepse = root.create_child_ca(), Server(), FakeNepse()

    async def certificate(_):
        return web.Response(body=ssl.PEM_cert_to_DER_cert(issuer.cert_pem.bytes().decode()))

    authority.app.router.add_get("/issuer.crt", certificate)
    async with authority:
        nepse.tls = serving_alone(issuer, f"{authority.url}/issuer.crt", tmp_path)
        async with nepse:
            program.options |= nepse.settings()
            problem, *steps = await findings(program)
            commands = [step.shown(()).removeprefix("  note  ") for step in steps]

            assert "restart the bot" in " ".join(problem.shown(()).split())
            assert "site.pem: OK" not in await run(commands, tmp_path, strangers)
            assert "site.pem: OK" in await run(commands, tmp_path, roots)

            program.options["nepse_ca_file"] = tmp_path / "nepse-ca.pem"
            assert "The handshake works" in (await findings(program))[0].text


async def test_an_expired_certificate_gets_no_such_advice(program, tmp_path):
    authority, nepse = trustme.CA(), FakeNepse()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    nepse.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    expired = authority.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC))
    expired.configure_cert(nepse.tls)
    async with nepse:
        program.options |= nepse.settings() | {"nepse_ca_file": tmp_path / "ca.pem"}
        [problem] = await findings(program)

    assert "has expired" in problem.text
    assert "MITRA_NEPSE_CA_FILE" not in problem.shown(())
