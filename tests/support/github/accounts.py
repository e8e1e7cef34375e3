"""Who is calling: people with tokens, and a GitHub App with its JWTs and installations."""

import secrets
import time
from base64 import b64decode
from dataclasses import dataclass, field
from functools import cache
from itertools import count

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.github.exchange import Refusal

ids = count(2**31)  # GitHub's comment ids have outgrown 32 bits


@dataclass(kw_only=True)
class Account:
    name: str
    type: str = "User"
    site_admin: bool = False
    id: int = field(default_factory=lambda: next(ids))
    token: str = field(default_factory=lambda: secrets.token_hex(20))
    installed_on: str = ""  # for an App's token, the owner whose repositories it reaches
    expires: float = float("inf")


@cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class App:
    slug = "agnus"

    def __init__(self):
        self.id = str(next(ids))
        self.private_key = (
            _key()
            .private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
            .decode()
        )
        self.installations = {}  # owner -> id
        self.tokens = []
        self.codes = {}  # for its manifest's conversion, each with its owner
        self.token_lifetime = 3600
        self.can_write_contents = True
        self.hook = None

    def install(self, owner):
        self.installations[owner] = next(ids)

    def send_webhooks_to(self, url, secret):
        events = ["pull_request", "issue_comment", "pull_request_review_comment", "repository"]
        config = {"url": url, "secret": secret, "content_type": "json"}
        self.hook = {"active": True, "events": events, "config": config}

    def grant(self, owner):
        expires = time.time() + self.token_lifetime
        bot = Account(name=f"{self.slug}[bot]", type="Bot", installed_on=owner, expires=expires)
        self.tokens.append(bot)
        return bot

    def check_jwt(self, authorization):
        try:
            claims = jwt.decode(
                authorization.removeprefix("Bearer "),
                _key().public_key(),
                algorithms=["RS256"],
                issuer=self.id,
                options={"require": ["exp", "iat", "iss"]},
            )
        except jwt.PyJWTError:
            raise Refusal(401, "A JSON web token could not be decoded") from None
        if claims["exp"] > time.time() + 600:
            raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")


def authenticate(accounts, authorization, schemes):
    scheme, _, token = authorization.partition(" ")
    if scheme == "Basic":
        token = b64decode(token).decode().partition(":")[2]
    for account in accounts:
        if scheme in schemes and account.token == token and account.expires > time.time():
            return account
    raise Refusal(401, "Bad credentials")
