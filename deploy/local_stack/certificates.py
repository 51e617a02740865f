"""Throw-away certificates: an authority, and a server and a client that it vouches for."""

from pathlib import Path

from . import programs
from .layout import HOST, write_private

# A configuration of our own, since the system's may add extensions that clash with these.
OPENSSL_CONFIG = f"""\
[req]
distinguished_name = names
[names]
[ca]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
subjectAltName = IP:{HOST}
authorityKeyIdentifier = keyid
[client]
extendedKeyUsage = clientAuth
authorityKeyIdentifier = keyid
"""


def ensure(folder: Path) -> None:
    """Write ca, server and client `.pem` and `.key` files, unless they are there."""
    server_with_key = folder / "server-with-key.pem"
    if server_with_key.exists():
        return
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / "openssl.conf").write_text(OPENSSL_CONFIG)
    _issue(folder, "ca", signer="-signkey ca.key")
    for name in ("server", "client"):
        _issue(folder, name, signer="-CA ca.pem -CAkey ca.key -CAcreateserial")
    parts = [(folder / name).read_text() for name in ("server.key", "server.pem")]
    write_private(server_with_key, "".join(parts))


def _issue(folder: Path, name: str, signer: str) -> None:
    openssl = str(programs.ensure("openssl"))
    request = (
        f"req -config openssl.conf -newkey rsa:2048 -nodes -keyout {name}.key"
        f" -subj /CN=pnr-{name} -out {name}.csr"
    )
    sign = (
        f"x509 -req -in {name}.csr {signer} -sha256 -days 365"
        f" -extfile openssl.conf -extensions {name} -out {name}.pem"
    )
    for arguments in (request, sign):
        programs.run(f"make the {name} certificate", [openssl, *arguments.split()], folder)
