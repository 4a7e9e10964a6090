"""The key that the site signs certificates with, which is the same on all its hosts."""

from contextlib import suppress

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from trellis_web.accounts import keys
from trellis_web.errors import Refusal

_NAME = "signing-key.pem"


def site_key() -> Ed25519PrivateKey:
    """Made on first need. One that is damaged is never replaced, since people may rely on it."""
    pem = keys.kept(_NAME, _new_pem).encode()
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        key = serialization.load_pem_private_key(pem, password=None)
        if isinstance(key, Ed25519PrivateKey):
            return key
    raise Refusal(f"The site's {_NAME} is no Ed25519 key that can be read. Restore it.")


def _new_pem() -> str:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return pem.decode()
