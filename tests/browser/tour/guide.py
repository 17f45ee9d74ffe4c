"""Opens views, and has axe look at each in both themes."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import IN_FRONT, SCREENSHOTS, TAKES_PICTURES

AXE = Path(__file__).parents[3] / "labextension/node_modules/axe-core/axe.min.js"
SIZES = {"narrow": {"width": 700, "height": 800}, "wide": {"width": 1300, "height": 800}}
TAB = f".jp-orca-tab{IN_FRONT}"

# JupyterLab's body has no height, so axe would take all text for clipped and check no contrast.
STEADY = "body { min-height: 100vh; } * { transition: none !important; }"

# JupyterLab's own switch takes seconds. This loads the same style sheet, and sets the same marks.
SWITCH_THEME = """async dark => {
  if (!window.darkSheet) {
    const light = document.querySelector('link[href*="theme-light-extension"]');
    window.darkSheet = light.cloneNode();
    darkSheet.href = light.href.replace('theme-light', 'theme-dark');
    light.after(darkSheet);
    await new Promise((onload, onerror) => Object.assign(darkSheet, { onload, onerror }));
  }
  const media = dark ? 'all' : 'not all';
  if (darkSheet.media === media) return;
  darkSheet.media = media;
  document.body.dataset.jpThemeLight = !dark;
  document.body.dataset.jpThemeName = `JupyterLab ${dark ? 'Dark' : 'Light'}`;
  document.body.style.colorScheme = dark ? 'dark' : 'light';
}"""
# xterm and Jupyter's file list are JupyterLab's own views.
AUDIT = """async (view, coloursOnly) => {
  const only = coloursOnly && { runOnly: 'color-contrast' };
  const { violations } = await axe.run(
    { include: [view], exclude: [['.xterm'], ['#jp-orca-browser']] },
    { resultTypes: ['violations'], iframes: false, ...only }
  );
  const found = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, any }) =>
      `${id}: ${html.slice(0, 150)} ${any[0]?.message.slice(0, 130) ?? ''}`));
  const reachable = 'a[href], button, input, label, select, summary, [tabindex], [role=option]';
  const mouseOnly = [...view.querySelectorAll('*:not(.jp-Dialog-header *, #jp-orca-browser *)')]
    .filter(it => getComputedStyle(it).cursor === 'pointer')
    .filter(it => !view.contains(it.closest(reachable)));
  const wordless = [...view.querySelectorAll('.jp-orca-badge, .jp-orca-change')]
    .filter(it => !/\\p{L}/u.test(it.textContent));
  return [
    ...found,
    ...mouseOnly.map(it => `only for the mouse: ${it.outerHTML.slice(0, 150)}`),
    ...wordless.map(it => `a status without a word: ${it.outerHTML.slice(0, 150)}`)
  ];
}"""


class Guide:
    def __init__(self, lab):
        self.lab, self.page = lab, lab.page
        self.faults, self.seen = [], []
        self.page.set_viewport_size(SIZES["wide"])

    def run(self, command, id=None):
        """Run a command as its button would, and don't wait for the dialog that it may open."""
        call = [f"orca:{command}", {} if id is None else {"id": id}]
        self.page.wait_for_function("call => jupyterapp.commands.isEnabled(...call)", arg=call)
        self.page.evaluate("call => void jupyterapp.commands.execute(...call)", call)

    def tab(self, name, command, id, text):
        """Open a tab alone, and look at it once it shows the text."""
        self.close_tabs()
        self.run(command, id)
        view = self.page.locator(TAB)
        expect(view).to_contain_text(text)
        self.page.evaluate("""() => [...jupyterapp.shell.widgets('main')]
            .filter(tab => !tab.hasClass('jp-orca-tab')).forEach(tab => tab.dispose())""")
        self.look(name, view, settled=text != "Loading")
        return view

    def close_tabs(self):
        self.page.evaluate("[...jupyterapp.shell.widgets('main')].forEach(tab => tab.dispose())")

    def dialog(self, command, id=None):
        self.run(command, id)
        self.look(f"dialog-{command}", self.lab.dialog)
        self.leave_dialog()

    def leave_dialog(self):
        self.page.keyboard.press("Escape")
        expect(self.lab.dialog).to_have_count(0)

    def look(self, name, view, settled=True):
        expect(view).to_be_visible()
        if settled:
            expect(view.get_by_text("Loading…")).to_have_count(0)
        page = view.page
        if not page.evaluate("!!window.axe"):
            page.evaluate(AXE.read_text())
            page.add_style_tag(content=STEADY)
        self.seen.append(name)
        # Each look starts in the theme that the last one left, since a switch restyles the page.
        for theme in ("dark", "light") if len(self.seen) % 2 == 0 else ("light", "dark"):
            if page is self.page:
                page.evaluate(SWITCH_THEME, theme == "dark")
            else:
                page.emulate_media(color_scheme=theme)
            found = view.evaluate(AUDIT, theme == "dark")
            self.faults += [f"{name}, {theme}: {fault}" for fault in found]
            if TAKES_PICTURES:
                self._take_pictures(name, view, theme)

    def _take_pictures(self, name, view, theme):
        box = view.locator(".jp-Dialog-content").or_(view).last
        stem = SCREENSHOTS / self.lab.name / f"{len(self.seen):03}-{name}-{theme}"
        if view.page is not self.page:  # the phone has one size
            box.screenshot(path=f"{stem}.png")
            return
        for width, size in SIZES.items():
            self.page.set_viewport_size(size)
            box.screenshot(path=f"{stem}-{width}.png")
