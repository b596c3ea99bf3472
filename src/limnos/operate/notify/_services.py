"""Apprise: which of its URLs are allowed, and one message to one of them."""

import re
import smtplib
import ssl
from collections.abc import Callable
from mimetypes import guess_type
from typing import Any

from apprise import Apprise, AppriseAsset, AppriseAttachment
from apprise.attachment.memory import AttachMemory
from apprise.conversion import text_to_markdown
from apprise.plugins import url_to_dict

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate.notify._address import is_local, reaches_others
from limnos.operate.notify._background import Line, unlogged
from limnos.operate.notify._records import Attachment, Letter

MAIL = ("mailto", "mailtos", "mailgun", "sendgrid", "ses", "o365", "azure")
SMS = ("twilio", "vonage", "sns", "clicksend", "msgbird", "plivo", "sinch", "bulksms")
CHAT = (
    "slack", "workflows", "gchat", "discord", "tgram", "mmost", "mmosts", "line", "dingtalk",
    "wecombot", "feishu", "lark", "signal", "signals", "ntfy", "ntfys", "gotify", "gotifys",
    "pover", "workflow",
)  # fmt: skip
WEBHOOKS = ("json", "jsons", "form", "forms", "xml", "xmls")
SCHEMES = MAIL + SMS + CHAT + WEBHOOKS
# Others read local files, hide a failure, reformat the text or add recipients.
OPTIONS = (
    "to", "from", "name", "reply", "smtp", "mode", "port", "user", "pass", "password", "token",
    "key", "secret", "auth", "region", "channel", "thread", "topic", "priority", "sound", "method",
    "sig", "api-version", "pa", "route", "verify", "cto", "rto", "sp", "sv",
)  # fmt: skip
_WITH_LOGIN = ("mailto", "mailtos", "ntfy", "ntfys", "signal", "signals", *WEBHOOKS)
# Apprise would cut a password at a bare @ or :, and may take the rest of it for the host.
_PLAIN_LOGIN = re.compile(r"\w+://([^:@/?#]*(:[^:@/?#]*)?@)?(\[[^]]*]|[^:@/?#]*)(:\d+)?([/?]|$)")
# In user:12/34@host it would take the user for the host, and send the password there as a path.
_PASSWORD_AS_PORT = re.compile(r"\w+://([^:@/?#]*):(\d+)/[^?]*(?<!/)@[\w-]+\.")
_MAIL_PORTS = ("25", "465", "587", "2525")
_ALWAYS_OFF = {("redirect", "no"), ("optional", "no")}
# Apprise escapes text for the others, and takes these to show it as it is.
_TEXT_IS_MARKDOWN = ("discord", "mmost", "mmosts")
_CAUSES: dict[tuple[type[Exception], ...], str] = {
    (smtplib.SMTPAuthenticationError,): "login",
    (ssl.SSLCertVerificationError,): "certificate",
    (ssl.SSLError, smtplib.SMTPNotSupportedError): "encryption",
}
_TYPES = {"alarm": "failure", "notice": "warning", "end": "success"}


def label_of(url: str) -> str:
    """What may be shown of a `url`, which is refused unless it is safe to send to."""
    if url.partition("://")[0].lower() in _WITH_LOGIN and _is_login_misread(url):
        raise LimnosError("notify.error.malformed")
    with unlogged():
        service, parts = _service(url)
    scheme, target = parts["schema"], "".join(parts.get("targets") or [])
    if scheme in MAIL:  # A user's name may be a key, so only an address given as `to` is shown.
        return f"{scheme} {target}".strip()
    if scheme in SMS:
        return f"{scheme} …{target[-4:]}"
    if scheme in WEBHOOKS:  # Some services put the token first in the host's name.
        host = service.host
        return f"{scheme} {host if is_local(host) else '.'.join(host.split('.')[-2:])}"
    return str(scheme)


def deliver(url: str, letter: Letter, files: Callable[[], list[Attachment]]) -> Message | None:
    """Send one `letter`, and say why if it was not taken. Only mail asks for the `files`."""
    with unlogged() as log:
        try:
            service, parts = _service(url)
            title, body = _fitted(letter, service, parts["schema"])
            attached = files() if parts["schema"] in MAIL else []
            # A server may refuse an attachment and take the words alone.
            for each in [attached, []] if attached else [[]]:
                attach = AppriseAttachment()
                for file in each:
                    attach.add(AttachMemory(file.content, file.name, guess_type(file.name)[0]))
                if service.notify(
                    body=body,
                    title=title,
                    notify_type=_TYPES.get(letter.topic, "info"),
                    body_format="text",
                    attach=attach or None,
                ):
                    return None
        except LimnosError as error:
            return error.message
        except Exception as error:  # Its text may quote the address.
            return Message("notify.cause.error", name=type(error).__name__)
    return _cause(log)


def _is_login_misread(url: str) -> bool:
    if found := _PASSWORD_AS_PORT.match(url):
        host, port = found.groups()
        is_server = "." in host or port in _MAIL_PORTS  # whose path may name a mail's recipient
        return not (is_local(host) or (url.lower().startswith("mailto") and is_server))
    return "@" in url and not _PLAIN_LOGIN.match(url)


def _cause(log: list[Line]) -> Message:
    """Apprise gives the reason only in its log, beside the secrets."""
    text = "\n".join(line.text for line in log)
    if status := re.search(r"error=(\d{3})\b", text):
        return Message("notify.cause.status", status=int(status[1]))
    for kinds, cause in _CAUSES.items():
        if any(isinstance(line.error, kinds) for line in log):
            return Message(f"notify.cause.{cause}")
    is_unreached = "connection error" in text.lower()
    return Message("notify.cause.unreachable" if is_unreached else "notify.cause.refused")


def _service(url: str) -> tuple[Any, dict[str, Any]]:
    """No error quotes the `url`, or any part of it that is not one of our own words."""
    if re.search(r"\s|[,;]\w+://", url):
        raise LimnosError("notify.error.several")
    if url.partition("://")[0].lower() not in (*SCHEMES, "https"):
        raise LimnosError("notify.error.scheme", known=SCHEMES)
    if not (parts := url_to_dict(url)):  # type: ignore[no-untyped-call]
        raise LimnosError("notify.error.malformed")
    if parts["schema"] not in SCHEMES:  # Apprise knows some services by their own https address.
        raise LimnosError("notify.error.scheme", known=SCHEMES)
    for name, value in parts.get("qsd", {}).items():
        # A webhook's own headers, parameters and fields begin with a sign.
        if name not in OPTIONS and name[:1] not in "+-: " and (name, value) not in _ALWAYS_OFF:
            raise LimnosError("notify.error.option", known=OPTIONS)
    asset = AppriseAsset(app_id="Limnos", app_desc="Limnos", http_redirects=False)
    service: Any = Apprise.instantiate(dict(parts), asset=asset)
    if service is None or getattr(service, "invalid_targets", None):
        raise LimnosError("notify.error.malformed")
    if len(service) > 1:  # If one of them failed, the others would get it again at every round.
        raise LimnosError("notify.error.several")
    in_clear = getattr(service, "secure_mode", None) == "insecure"
    if in_clear and service.password and not is_local(service.smtp_host):
        raise LimnosError("notify.error.no_tls")
    return service, parts


def _fitted(letter: Letter, service: Any, scheme: str) -> tuple[str, str]:
    """The title and body, cut to the service's limits.

    A service without titles gets none, since Apprise would put it before a body that starts with
    the same words.
    """
    title = _inert(letter.title, scheme)[: service.title_maxlen]
    body = _inert(letter.body, scheme)
    most = service.body_maxlen - (len(title) + 2 if title else 0)
    if scheme in _TEXT_IS_MARKDOWN and letter.page:  # A link with escapes in it would not open.
        body = body.replace(_inert(letter.page, scheme), letter.page)
    if len(body) > most:
        has_room = reaches_others(letter.page) and 3 * len(letter.link) <= most
        end = f"... {letter.link}" if has_room else "..."
        # A number that is cut short would be another number.
        body = body[: most - len(end)].rstrip("0123456789.,:#\\ \n") + end
    return title, body


def _inert(text: str, scheme: str) -> str:
    """In a chat, a site's name must not call everyone, nor turn into a link or italics."""
    if scheme in CHAT:
        text = re.sub(r"[@<]|\](?=\()", "\\g<0>\N{ZERO WIDTH SPACE}", text)
    if scheme in _TEXT_IS_MARKDOWN:
        text = text_to_markdown(text)  # type: ignore[no-untyped-call]
    return text
