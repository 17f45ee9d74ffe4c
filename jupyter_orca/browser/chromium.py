"""Start Chromium on a profile. Playwright speaks to it through a pipe, so it has no open port."""

import json
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from playwright.async_api import BrowserContext, Error, Playwright, ProxySettings

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.browser.addresses import files_host
from jupyter_orca.browser.programs import INSTALL_CHROMIUM
from jupyter_orca.browser.sites import Site
from jupyter_orca.worktrees.calls import shared_variables

# Chromium never connects to this port, so a service that is sent there makes no request.
NOWHERE = "http://127.0.0.1:1/"
SWITCHES = (
    f"--autofill-server-url={NOWHERE}",
    f"--component-updater=url-source={NOWHERE}",
    f"--gaia-url={NOWHERE}",
    f"--gcm-checkin-url={NOWHERE}",
    "--disable-sync",
    "--disable-domain-reliability",
    "--no-pings",
    "--disable-smooth-scrolling",
    # WebRTC and QUIC would go round a proxy.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
PREFERENCES = {
    "alternate_error_pages": {"enabled": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "browser": {"enable_spellchecking": False},
    "credentials_enable_service": False,
    "net": {"network_prediction_options": 2},
    "profile": {"password_manager_leak_detection": False},
    "safebrowsing": {"enabled": False},
    "search": {"suggest_enabled": False},
    "spellcheck": {"dictionary": "", "dictionaries": []},
    "translate": {"enabled": False},
    "webrtc": {"ip_handling_policy": "disable_non_proxied_udp"},
}


async def launch(
    playwright: Playwright, program: str | None, site: Site, profile: Path, port: int
) -> BrowserContext:
    """`port` has the site's files. For a sandboxed agent it is the proxy for all connections."""
    program = program or playwright.chromium.executable_path
    if not os.path.exists(program):
        raise OrcaError("unavailable", INSTALL_CHROMIUM)
    preferences = profile / "Default/Preferences"
    if not preferences.exists():
        preferences.parent.mkdir(parents=True, exist_ok=True)
        preferences.write_text(json.dumps(PREFERENCES))
    # Only an engine uses the profile, one at a time, but a lock that names another host stays.
    (profile / "SingletonLock").unlink(missing_ok=True)
    guarded = site.agent is not None
    files = f"--host-resolver-rules=MAP {files_host(site)}:80 127.0.0.1:{port}"
    proxy = ProxySettings(server=f"socks5://127.0.0.1:{port}", bypass="<-loopback>")
    start = partial(
        playwright.chromium.launch_persistent_context,
        profile,
        executable_path=program,
        args=SWITCHES if guarded else (*SWITCHES, files),
        ignore_default_args=["--hide-scrollbars"],
        env=dict(_variables(profile, guarded)),
        proxy=proxy if guarded else None,
        no_viewport=True,
        accept_downloads=False,
        handle_sigint=False,
        timeout=60_000,
    )
    # Chromium's own sandbox doesn't work for root, or in most containers.
    if os.getuid():
        with suppress(Error):
            return await start(chromium_sandbox=True)
    try:
        return await start(chromium_sandbox=False)
    except Error as error:
        said = re.findall(r"\[err\] (.*)", error.message) or [error.message.splitlines()[0]]
        cause = next((line for line in said if "FATAL" in line), said[-1])
        raise OrcaError("unavailable", f"{program} did not start: {cause[:500]}") from error


def _variables(profile: Path, guarded: bool) -> dict[str, str]:
    """No display, and for a sandboxed agent no home, which holds the user's certificates."""
    env = shared_variables(dict(os.environ))
    if guarded:
        env = {name: value for name, value in env.items() if not name.startswith("XDG_")}
        env["HOME"] = str(profile)
    else:
        env |= {name: os.environ[name] for name in os.environ if name.lower().endswith("_proxy")}
    # It makes a socket there, and crashes if that path is long, as in a cluster's job.
    env["TMPDIR"] = "/tmp"
    return env | {"CHROME_CONFIG_HOME": str(profile), "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
