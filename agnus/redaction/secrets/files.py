"""What a path says about the text in its file."""

import re
from enum import Enum, auto
from pathlib import PurePosixPath

_CREDENTIALS = re.compile(
    r"\.env([.-][\w.-]+)?|[\w.-]+\.env|\.envrc|[._]netrc|credentials(\.json|\.toml)?|kubeconfig"
    r"|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|dockercfg|s3cfg|boto|vault[_-]\w+)"
    r"|id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|ppk|p8|p12|pfx|jks|keystore|tfstate(\.backup)?)",
    re.IGNORECASE,
)
_IN_A_FOLDER = re.compile(r"(^|/)(\.docker/config\.json|\.kube/config)$")
_TEMPLATE = re.compile(r"\.(example|sample|template|dist)(\.|$)", re.IGNORECASE)
_CODE = re.compile(
    r"\.(pyi?|ipynb|[cm]?[jt]sx?|vue|svelte|java|kts?|scala|groovy|gradle|go|rs|rb|php|cs|fs|vb"
    r"|[ch](pp|xx)?|cc|mm?|swift|dart|lua|p[lm]|r|jl|exs?|erl|hs|clj|zig|sql|tf|tfvars|hcl|nix"
    r"|json[c5l]?|map|p(yx|xd|xi)|s?css|proto|graphql)$",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"(\.(ya?ml|ini|cfg|conf|config|cnf|properties|xml|toml|service|(ba|z)?sh|bat|cmd|mk|\w*rc)"
    r"|\.env[\w.-]*|(^|/)((Docker|Container|Make|Proc)file[\w.-]*|crontab))"
    r"(\.(j2|tpl|tmpl|erb|example|sample|template|dist))?$",
    re.IGNORECASE,
)
_FIXTURE_FOLDERS = re.compile(
    r"tests?|testdata|test[_-](data|fixtures)|spec|fixtures?|examples|samples|mocks|docs?"
    r"|__(tests|mocks|fixtures|snapshots)__|locales?|i18n|androidTest|[\w.]+\.Tests"
)
# Below these, `test` or `examples` is a package's or an environment's name.
_NAMESPACES = re.compile(
    r"java|kotlin|scala|com|org|deploy(ments?)?|env(ironment)?s?|overlays|inventor(y|ies)|\w+_vars"
)
_FIXTURE_FILES = re.compile(
    r"(test_.+|conftest|tests?)\.py|.+_(test|spec)\.(py|go|rb|exs|dart|cc|rs)"
    r"|(.+\.)?(test|spec|stories)\.[cm]?[jt]sx?|.+Tests?\.(java|kt|cs|php|swift)"
    r"|.+\.(example|sample|md|mdx|rst|po)"
)


class Syntax(Enum):
    CODE = auto()  # a bare word is an identifier
    SETTINGS = auto()  # a bare word is a value
    TABLE = auto()
    UNKNOWN = auto()


def is_credential_file(path: str) -> bool:
    """What such a file holds is secret whatever it looks like."""
    name = path.rpartition("/")[2]
    is_one = _CREDENTIALS.fullmatch(name) or _IN_A_FOLDER.search(path)
    return bool(is_one) and not _TEMPLATE.search(name)


def syntax_of(path: str) -> Syntax:
    if _CODE.search(path):
        return Syntax.CODE
    if path.endswith((".csv", ".tsv")):
        return Syntax.TABLE
    is_settings = _SETTINGS.search(path) or is_credential_file(path)
    return Syntax.SETTINGS if is_settings else Syntax.UNKNOWN


def is_fixture(path: str) -> bool:
    """A test, an example or documentation, by whole components of the path."""
    *folders, name = PurePosixPath(path).parts or ("",)
    for depth, folder in enumerate(folders):
        if _NAMESPACES.fullmatch(folder):
            break
        if _FIXTURE_FOLDERS.fullmatch(folder) or (depth, folder) == (0, "example"):
            return True
    return bool(_FIXTURE_FILES.fullmatch(name))
