"""National identity numbers. python-stdnum knows their check digits."""

import re
from dataclasses import dataclass
from importlib import import_module

from agnus.redaction.labels import Labelled

_REACH = 160  # characters after a label: enough to get from a table's header to its first row
_ANY_COUNTRY = ("national.?id(?:entity)?", "tax.?id")
_RUN = re.compile(
    r"(?<![A-Za-z0-9.+-])(?<![0-9]{4}/)[+-]?+([A-Za-z0-9](?>(?:[A-Za-z0-9]|[.+-](?=[0-9])){8,}))"
)
_NUMBER = r"(?<![A-Za-z0-9])(?<![0-9]\.)(?:{})(?![A-Za-z0-9]|\.[0-9])"


@dataclass(frozen=True)
class Scheme:
    module: str  # in stdnum
    labels: tuple[str, ...] = ()
    plain: str = ""  # counts only after a label
    written: str = ""  # a form that tells by itself

    def accepts(self, number: str) -> bool:
        return bool(import_module(f"stdnum.{self.module}").is_valid(number))


def _digits(count: int) -> str:
    return rf"[0-9](?:[ .-]?[0-9]){{{count - 1}}}"


_SCHEMES = (
    Scheme("us.ssn", ("ssns?", "social.?security"), _digits(9), r"\d{3}-\d\d-\d{4}"),
    Scheme("ca.sin", ("social.?insurance", r"sin(?:.?number|(?=[\"']? ?[:=]))"), _digits(9)),
    Scheme("br.cpf", ("cpf",), _digits(11), r"\d{3}\.\d{3}\.\d{3}-\d\d"),
    Scheme("mx.curp", written=r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
    # Without a label, D, F and L end a number in Java.
    Scheme("es.dni", ("dni", "nif"), r"[0-9]{8}-?[A-Za-z]", r"\d{8}(?![DFL])[A-Z]"),
    Scheme("es.nie", written=r"[XYZ]\d{7}[A-Z]"),
    Scheme("it.codicefiscale", written=r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"),
    Scheme("fr.nir", ("nir", "insee", "s[eé]curit[eé].?sociale"), _digits(15)),
    Scheme("de.idnr", ("steuer.?id[a-z]{0,24}", "idnr"), _digits(11)),
    Scheme("nl.bsn", ("bsn", "burgerservicenummer"), _digits(9)),
    Scheme("be.nn", ("rijksregister(?:nummer)?", "niss"), _digits(11)),
    Scheme("pl.pesel", ("pesel",), _digits(11)),
    Scheme("se.personnummer", ("personnummer",), r"[0-9]{6}(?:[0-9]{2})?[-+]?[0-9]{4}"),
    Scheme("no.fodselsnummer", ("f[oø]dselsnummer",), _digits(11)),
    Scheme("dk.cpr", ("cpr",), _digits(10)),
    Scheme("fi.hetu", ("hetu",), r"[0-9]{6}[-+A][0-9]{3}[0-9A-Y]", r"\d{6}[-+A]\d{3}[A-Y]"),
    Scheme("ch.ssn", ("ahv",), _digits(13), r"756\.\d{4}\.\d{4}\.\d\d"),
    Scheme("gb.nhs", ("nhs",), _digits(10)),
    Scheme("in_.aadhaar", ("aadhaa?r",), _digits(12)),
    Scheme("cn.ric", ("id.?card", "resident.?id", "身份证"), r"[0-9]{17}[0-9Xx]"),
    Scheme("kr.rrn", ("rrn", "resident.?registration"), _digits(13)),
    Scheme("za.idnr", ("sa.?id.?number",), _digits(13)),
)
_WRITTEN = [(scheme.written, scheme) for scheme in _SCHEMES if scheme.written]
_ANY_WRITTEN = re.compile("|".join(form for form, _ in _WRITTEN), re.ASCII)
_HAS_DIGITS = re.compile(r"[0-9][0-9][0-9]")


def holds_national_id(text: Labelled) -> bool:
    if not _HAS_DIGITS.search(text.text):
        return False
    return _holds_written_form(text.text) or _holds_labelled_form(text)


def _holds_written_form(text: str) -> bool:
    numbered = "\n".join(filter(_HAS_DIGITS.search, text.split("\n")))  # few lines of code are
    return any(
        re.fullmatch(form, run) and scheme.accepts(run)
        for run in filter(_ANY_WRITTEN.fullmatch, set(_RUN.findall(numbered)))
        for form, scheme in _WRITTEN
    )


def _holds_labelled_form(text: Labelled) -> bool:
    general = list(text.ends_of(*_ANY_COUNTRY))
    return any(
        scheme.accepts(number)
        for scheme in _SCHEMES
        if scheme.plain
        for number in _numbers(text.text, scheme, [*general, *text.ends_of(*scheme.labels)])
    )


def _numbers(text: str, scheme: Scheme, label_ends: list[int]) -> set[str]:
    if not label_ends:
        return set()
    pattern = re.compile(_NUMBER.format(scheme.plain))
    return {
        number[0]
        for end in label_ends
        # Searching a little further keeps the end of the search from cutting a number short.
        for number in pattern.finditer(text, end, end + _REACH + 40)
        if number.start() < end + _REACH and number[0].strip("0")
    }
