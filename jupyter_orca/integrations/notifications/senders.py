"""The two ways out: Web Push and Apprise. No message names a receiver's address, a secret."""

import base64
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from jupyter_orca.api.errors import OrcaError, needing_extra
from jupyter_orca.git.files import write_whole
from jupyter_orca.integrations.notifications.news import News
from jupyter_orca.store.notifications import ReceiverRecord

if TYPE_CHECKING:
    from apprise import NotifyBase

# A push holds 4 kB, and a character may take six bytes of JSON.
HEADLINE_LIMIT, DETAILS_LIMIT = 150, 400
TIMEOUT_SECONDS = 15
# How long the push service keeps one for a phone that is off.
KEPT_SECONDS = 24 * 3600
# Push services insist on a contact, and we have none to give for the user.
CONTACT = "mailto:jupyter-orca@example.com"


def _extra() -> Any:
    return needing_extra("notifications", "Sending notifications")


def apprise_service(url: str) -> "NotifyBase":
    with _extra():
        from apprise import Apprise
    if not (service := Apprise.instantiate(url)):
        raise OrcaError(
            "invalid_argument",
            "Apprise can't use that URL. It looks like ntfys://HOST/TOPIC, slack://TOKEN/CHANNEL "
            "or mailtos://USER:PASSWORD@HOST.",
        )
    return service


def check_subscription(endpoint: str, keys: dict[str, str]) -> None:
    parts = urlsplit(endpoint)
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost")
    if not (parts.scheme == "https" or is_local) or keys.keys() != {"auth", "p256dh"}:
        raise OrcaError("invalid_argument", "That is no Web Push subscription.")


def _signing_key(home: Path) -> Any:
    with _extra():
        from py_vapid import Vapid
    path = home / "push-key.pem"
    if not path.exists():
        key = Vapid()
        key.generate_keys()
        write_whole(path, key.private_pem(), 0o600)
    return Vapid.from_pem(path.read_bytes())


def public_key(home: Path) -> str:
    key = _signing_key(home).public_key
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


def send(home: Path, receiver: ReceiverRecord, news: News) -> None:
    headline, details = (
        text.encode(errors="replace").decode()
        for text in (news.headline[:HEADLINE_LIMIT], news.details[:DETAILS_LIMIT])
    )
    details = details if receiver.details else ""
    if receiver.keys:
        message = {"title": headline, "body": details, "tag": news.subject, "view": news.view}
        _push(home, receiver, json.dumps(message, ensure_ascii=False))
        return
    service = apprise_service(receiver.url)
    from apprise import Apprise

    title, body = (headline, details) if details else ("", headline)
    if not Apprise(service).notify(body, title, body_format="text"):
        raise OrcaError(
            "unavailable",
            f"{service.service_name} did not take the notification. "
            "`apprise -vv -b test URL` shows why.",
        )


def _push(home: Path, receiver: ReceiverRecord, message: str) -> None:
    key = _signing_key(home)
    import requests
    from pywebpush import WebPushException, webpush
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    # Only what certainly wasn't delivered is sent again.
    again = Retry(3, read=0, allowed_methods=None, status_forcelist=[429, 503], backoff_factor=2)
    with requests.Session() as session:
        session.mount(receiver.url, HTTPAdapter(max_retries=again))
        try:
            webpush(
                {"endpoint": receiver.url, "keys": receiver.keys},
                message,
                vapid_private_key=key,
                vapid_claims={"sub": CONTACT},
                ttl=KEPT_SECONDS,
                timeout=TIMEOUT_SECONDS,
                headers={"Urgency": "high"},
                requests_session=session,
            )
        except (WebPushException, requests.RequestException, ValueError) as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status in (404, 410):
                cause = "The subscription has ended. Turn notifications on again on that device."
            elif status:
                cause = f"The push service answered {status}."
            else:
                cause = f"The push service could not be reached ({type(error).__name__})."
            raise OrcaError("unavailable", cause) from None
