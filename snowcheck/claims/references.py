"""URLs, citations and identifiers: things that are right only if they are copied exactly."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

_REFERENCE = re.compile(
    r"""(?P<url>(?:https?://|www\.)[^\s<>"'`|\\\]}，。]{3,2000})
    | (?P<doi>\b10\.\d{4,9}/[^\s<>"'`|\\\]]{1,200})
    | (?P<email>(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})
    | (?P<paper>\b(?:arXiv:\s?\d{4}\.\d{4,5}|PMID:?\s?\d{6,9}|ISBN:?\s?[\d-]{10,17}))
    | (?P<authors>\b(?P<surname>[A-Z][^\W\d]{2,30})\ et\ al\.?,?\ \(?(?P<year>(?:19|20)\d\d)\b\)?)
    | (?P<case>\b(?P<first>[A-Z][^\W\d]{2,30})\ v\.\ (?P<second>[A-Z][^\W\d]{2,30}))
    | (?P<phone>(?<![\w.,-])(?:\+\d{1,3}[ -])?\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}\b)
    | (?P<identifier>(?<![\w/-])(?:\#\d{4,20}\b
        | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
        | (?!FY|CY|[QH][1-4]|USD|EUR|GBP)[A-Z]{1,8}[-_]?(?=[A-Z_-]{0,12}\d[A-Z_-]{0,6}\d[A-Z_-]{0,6}\d)
          [A-Z\d]{2,24}(?:[-_][A-Z\d]{1,12}){0,5}(?![\w]|[.,]\d)
        | (?<!\d\.)v?\d{1,3}\.\d{1,2}\.\d{1,3}(?![\w]|\.\d)(?<!\d\d\.\d\d\.\d\d)
        | (?=\d{1,6}[A-Z]{1,6}\d)[A-Z\d]{10,34}\b
        | (?=(?:\d*[a-f]+\d){2})(?=(?:[a-f]*\d){3})[a-f\d]{7,64}\b
        | [a-z]{2,8}_(?=[A-Za-z]{0,12}\d)[A-Za-z\d]{6,40}\b))""",
    re.VERBOSE,
)
# Quick tests, of which any reference passes one.
_SIGNS = ("://", "www.", "@", " et al", " v. ", "#", "_", "Xiv", "PMID", "ISBN")
_CODE = re.compile(r"[0-9](?:(?<=[A-Z].)(?<!FY.)(?<!\WQ.)|(?<=[A-Z]-.)|[a-f]+\d|[-.]\d{4}|\.\d\d?\.\d)")
_ARXIV = re.compile(r"arxiv\.org/\w+/(\d{4}\.\d{4,5})")
_TRACKING = re.compile(r"[?&](?:utm_\w+|ref|fbclid|gclid)=[^&]*")


class Reference(Struct, frozen=True):
    start: int
    end: int
    kind: Literal["citation", "identifier"]
    # The parts that the evidence must hold, in the form that `comparable` gives.
    keys: tuple[str, ...]


def _may_hold_references(text: str) -> bool:
    return any(map(text.__contains__, _SIGNS)) or _CODE.search(text) is not None or text.count("-") > 3


def references(text: str) -> Iterator[Reference]:
    for found in _REFERENCE.finditer(text) if _may_hold_references(text) else ():
        kind, written = found.lastgroup, found[0]
        if kind in ("url", "doi"):
            written = _without_punctuation(written)
        if kind == "authors":
            keys: tuple[str, ...] = (found["surname"].lower(), found["year"])
        elif kind == "case":
            keys = (found["first"].lower(), found["second"].lower())
        elif kind == "paper":
            keys = (re.sub(r"^\D+", "", written),)
        elif kind == "phone":
            keys = ("-".join(re.findall(r"\d+", written)[-3:]),)
        elif paper := _ARXIV.search(written):
            keys = (paper[1],)
        else:
            keys = (
                _address(written) if kind == "url" else re.sub(r"^#|^v(?=\d+\.)", "", comparable(written)),
            )
        exact = kind in ("identifier", "email", "phone")
        yield Reference(
            found.start(), found.start() + len(written), "identifier" if exact else "citation", keys
        )


def comparable(text: str) -> str:
    return (unquote(text) if "%" in text else text).lower().replace("\\/", "/").replace("&amp;", "&")


def _address(url: str) -> str:
    """The same for a URL however it is spelled: scheme, `www`, tracking, fragment and last slash."""
    address = re.sub(r"^(?:https?://)?(?:www\.)?(?:(?:dx\.)?doi\.org/)?", "", comparable(url))
    return _TRACKING.sub("", address.partition("#")[0]).rstrip("/")


def _without_punctuation(url: str) -> str:
    while True:
        trimmed = url.rstrip(".,;:!?*_”’")
        if not (trimmed.endswith(")") and trimmed.count(")") > trimmed.count("(")):
            return trimmed
        url = trimmed[:-1]
