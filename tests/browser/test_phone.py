"""The phone page, at a phone's size."""

import base64
import io
import json
import shutil
from contextlib import contextmanager

import pytest
import segno
from PIL import Image
from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.conftest import PATIENCE_MS
from tests.browser.lab import REPORTING, SCREENSHOTS, display, notebook, press
from tests.support import commit, git, shell_agents, wait_for
from tests.support.races import set_error

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser(chromium):
    """The whole of Chromium: the headless shell neither installs pages nor shows pushes."""
    return chromium.launch(executable_path=shutil.which("chromium"), channel="chromium")


def plotted(source, colour):
    picture = io.BytesIO()
    Image.new("RGB", (600, 200), colour).save(picture, "PNG")
    plot = display({"image/png": base64.b64encode(picture.getvalue()).decode()})
    return notebook("import model", (source, [plot]))


def bytes_loaded(page):
    entries = "performance.getEntries().map(entry => entry.decodedBodySize ?? 0)"
    return sum(page.evaluate(entries))


@contextmanager
def open_phone(browser, server):
    errors = []
    with browser.new_context(**PHONE) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else errors.append(d.message))
        page.goto(f"{server.url}orca/phone/?token={server.token}")
        yield page
    assert not errors


def shot(page, name):
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=SCREENSHOTS / "phone" / f"{name}-{scheme}.png")


def test_a_race_from_its_start_to_its_pick(browser, home, repo, jupyter, tmp_path):
    commit(repo, {"study.ipynb": plotted("plot(depth=3)", "tomato")})
    (tmp_path / "better.ipynb").write_text(plotted(f"plot(depth=8)  # {MARKUP}", "teal"))
    careful = f"""{REPORTING}
        ask permission 'Run pip install xgboost? {MARKUP}'
        [ "$answer" = y ] && {set_error(2.5)} && cp {tmp_path}/better.ipynb study.ipynb
        echo Trained; say done 'Used boosted trees'
        read -r more; say working; echo "Heard: $more"; say done; read -r never
    """
    shell_agents(home, careful=careful, quick=set_error(7.0))

    with open_phone(browser, jupyter) as page:
        expect(page.get_by_text("Nothing needs you.")).to_be_visible()
        assert jupyter.token not in page.url + page.content()
        page.get_by_role("link", name="New race").tap()
        page.get_by_label("Prompt").fill("Lower the error")
        for name in ("careful", "quick"):
            page.get_by_label(name).select_option("1")
        page.get_by_label("Check").fill("python evaluate.py")
        page.get_by_label("Metric").fill("rmse")
        shot(page, "new-race")
        press(page, "Start race")
        expect(page.get_by_role("article", name="quick")).to_contain_text("Done")

        page.get_by_role("link", name="All agents").tap()
        first = page.get_by_role("region").first
        expect(first).to_have_accessible_name("Needs You")
        expect(first).to_contain_text(f"Run pip install xgboost? {MARKUP}")
        expect(first.get_by_role("button", name="Approve")).to_be_enabled()
        shot(page, "home")
        first.get_by_role("button", name="Approve").tap()

        page.get_by_role("region", name="Done").get_by_role("link", name="careful").tap()
        expect(page.get_by_role("region", name="Output")).to_contain_text("Trained")
        page.get_by_label("Follow-up").fill("Explain it")
        press(page, "Send")
        expect(page.get_by_role("region", name="Output")).to_contain_text("Heard: Explain it")
        shot(page, "agent")

        page.get_by_role("link", name="Changes").tap()
        diff = page.frame_locator("iframe")
        expect(diff.locator("body")).to_contain_text(f"+plot(depth=8)  # {MARKUP}")
        expect(diff.get_by_role("img")).to_have_count(2)
        shot(page, "diff")

        page.get_by_role("link", name="Back to the race").tap()
        winner = page.get_by_role("article", name="careful")
        expect(winner).to_contain_text("Best")
        expect(page.locator(".jp-orca-note")).to_have_count(0)
        shot(page, "race")
        press(winner, "Pick")
        expect(page.get_by_role("status")).to_contain_text("Picked careful")
        assert git(repo, "show", "HEAD:model.py") == "ERROR = 2.5"

        orca.orchestration.run_create("Publish")
        task = orca.orchestration.task_create("Publish the report")
        gate = orca.orchestration.gate_create(task, "May it go out?")
        page.get_by_role("link", name="All agents").tap()
        expect(page.get_by_role("region", name="Runs")).to_contain_text("1 decision for you")
        shot(page, "run")
        press(first.get_by_role("article").filter(has_text="May it go out?"), "Yes")
        wait_for(lambda: orca.orchestration.task_show(task).status == "ready")
        assert [each.id for each in orca.orchestration.gate_list(status="resolved")] == [gate.id]


def test_the_repositorys_check_needs_approval_here_too(browser, home, repo, jupyter, tmp_path):
    commit(repo, {"orca.yaml": f"race: {{check: touch {tmp_path}/ran}}"})
    shell_agents(home, quick=set_error(7.0))
    with open_phone(browser, jupyter) as page:
        page.get_by_role("link", name="New race").tap()
        page.get_by_label("Prompt").fill("Lower the error")
        page.get_by_label("quick").select_option("1")
        expect(page.get_by_label("Check")).to_have_value(f"touch {tmp_path}/ran")
        press(page, "Start race")
        expect(page.get_by_role("alert")).to_contain_text("approv")
    assert (orca.races.list(), (tmp_path / "ran").exists()) == ([], False)


def test_the_page_catches_up_after_sleep_and_asks_for_a_login(browser, repo, jupyter):
    with open_phone(browser, jupyter) as page:
        # The socket of a phone that has slept looks open, and hears nothing.
        page.add_init_script("""window.WebSocket = class extends WebSocket {
            constructor(address) { super(address); window.socket = this; }
        }""")
        page.reload()
        expect(page.get_by_text("Nothing needs you.")).to_be_visible()
        page.evaluate("socket.onmessage = null")
        orca.orchestration.run_create("Publish")
        orca.orchestration.gate_create(orca.orchestration.task_create("Publish"), "May it go out?")
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.get_by_text("May it go out?")).to_be_visible()

        page.context.clear_cookies()
        press(page, "Yes")
        expect(page.get_by_text("You are logged out.")).to_be_visible()
        shot(page, "logged-out")
        page.get_by_role("link", name="Log in").tap()
        page.locator("#password_input").fill(jupyter.token)
        page.locator("#login_submit").tap()
        expect(page.get_by_text("May it go out?")).to_be_visible()


def test_the_page_is_light_installable_and_behind_the_login(browser, lab, jupyter):
    for path in ("orca/phone/", "orca/phone/built/main.js", "orca/phone-address?origin=x"):
        status, body = jupyter.request("GET", path, headers={})
        assert status == 403 or b"password_input" in body, path
    lab.page.add_init_script("performance.setResourceTimingBufferSize(5000)")
    lab.open()
    lab.show_panel()
    lab.command("Open on a Phone")
    expect(lab.dialog).to_contain_text("listens on loopback only")
    lab.shot("loopback")
    press(lab.dialog, "Close")

    # As a browser would ask that has JupyterLab from behind a proxy.
    route = "orca/phone-address?origin=https://hub.example.org"
    found = json.loads(jupyter.request("GET", route)[1])
    assert found["address"] == "https://hub.example.org/user/a%40b/orca/phone/"
    assert found["code"] == segno.make_qr(found["address"]).png_data_uri(scale=6)
    lab.page.route("**/orca/phone-address?*", lambda request: request.fulfill(json=found))
    lab.command("Open on a Phone")
    expect(lab.dialog.get_by_role("img", name="QR code")).to_be_visible()
    lab.shot("code")
    press(lab.dialog, "Close")

    lab.command("Notifications Elsewhere")
    lab.dialog.get_by_label("Apprise URL").fill("nonsense")
    press(lab.dialog, "Add")
    expect(lab.dialog.get_by_role("alert")).to_contain_text("Apprise can't use that URL")
    lab.shot("notifications")

    with open_phone(browser, jupyter) as page:
        expect(page.get_by_text("Nothing needs you.")).to_be_visible()
        print("Bytes:", bytes_loaded(page), "against", bytes_loaded(lab.page))
        assert 0 < bytes_loaded(page) < bytes_loaded(lab.page) / 10
        tools = page.context.new_cdp_session(page)
        manifest = tools.send("Page.getAppManifest")
        assert not manifest["errors"]
        assert json.loads(manifest["data"])["start_url"] == "/user/a%40b/orca/phone/"
        obstacles = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {each["errorId"] for each in obstacles} <= {"in-incognito"}


def test_a_device_subscribes_and_shows_a_push(browser, jupyter):
    with open_phone(browser, jupyter) as page:
        page.context.grant_permissions(["notifications"])
        page.get_by_role("link", name="Notifications").tap()
        # A real subscription would come from the browser maker's service.
        page.evaluate("""() => {
            PushManager.prototype.subscribe = async options => {
                window.serverKey = options.applicationServerKey;
                const keys = { p256dh: 'key', auth: 'secret' };
                return { endpoint: 'http://127.0.0.1:1/never-used', toJSON: () => ({ keys }) };
            };
        }""")
        tools, workers = page.context.new_cdp_session(page), []
        tools.on(
            "ServiceWorker.workerRegistrationUpdated", lambda e: workers.extend(e["registrations"])
        )
        tools.send("ServiceWorker.enable")
        press(page, "Notify this device")
        expect(page.get_by_role("group")).to_contain_text("Web Push")
        shot(page, "notifications")
        assert page.evaluate("serverKey") == jupyter.call("notification.key")["text"]

        news = {"title": "codex needs you", "body": "", "tag": "agent_1", "view": "agent/agent_1"}
        push = {"origin": jupyter.origin, "registrationId": workers[0]["registrationId"]}
        shown = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
            .map(each => [each.title, each.data])"""

        def deliver():
            # Chromium now and then drops one. With the same tag, a second replaces the first.
            tools.send("ServiceWorker.deliverPushMessage", push | {"data": json.dumps(news)})
            return page.evaluate(shown)

        assert wait_for(deliver) == [["codex needs you", "agent/agent_1"]]
        press(page, "Remove")
        expect(page.get_by_text("Nothing is sent anywhere yet.")).to_be_visible()
