"""A private certificate authority, and a certificate from it for the loopback address."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

_AUTHORITY = "CN=Private authority"


def serve_with_new_authority(ca_file):
    """Writes the authority's certificate there, and returns the server's context."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    unused = """digital_signature content_commitment key_encipherment data_encipherment
    key_agreement encipher_only decipher_only"""
    usage = x509.KeyUsage(key_cert_sign=True, crl_sign=True, **dict.fromkeys(unused.split(), False))
    ca_file.write_bytes(_certificate(_AUTHORITY, ca_key, ca_key, usage))
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    chain = ca_file.with_name("server.pem")
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    chain.write_bytes(_certificate("CN=GitLab", key, ca_key, address) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(chain)
    return context


def _certificate(subject, key, ca_key, extension):
    now, day = datetime.now(UTC), timedelta(days=1)
    issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key())
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(subject))
        .issuer_name(x509.Name.from_rfc4514_string(_AUTHORITY))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - day)
        .not_valid_after(now + day)
        .add_extension(x509.BasicConstraints(ca=key is ca_key, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(issuer, critical=False)
        .add_extension(extension, critical=key is ca_key)
        .sign(ca_key, hashes.SHA256())
        .public_bytes(Encoding.PEM)
    )
