"""The installation's VAPID key. Browsers subscribe to it, so it is made once and never changed."""

from base64 import urlsafe_b64encode

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from sqlalchemy import select

from store.database import Database
from store.scopes import subject
from store.tables.web_sign_ins import push_keys
from store.upsert import insert_missing

_NAME = "vapid"
_STORED = select(push_keys.c.private_key).where(push_keys.c.name == _NAME)


async def private_key(database: Database) -> ec.EllipticCurvePrivateKey:
    while not (rows := await database.rows(_STORED)):
        number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
        async with database.write(subject("push keys")) as tx:
            row = {"name": _NAME, "private_key": number.to_bytes(32)}
            await insert_missing(tx, push_keys, [row])
    return ec.derive_private_key(int.from_bytes(rows[0].private_key), ec.SECP256R1())


async def public_key(database: Database) -> str:
    """As a browser takes it for `applicationServerKey`."""
    key = (await private_key(database)).public_key()
    point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).rstrip(b"=").decode()
