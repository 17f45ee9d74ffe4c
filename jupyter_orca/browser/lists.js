// The system draws a <select>'s list outside the page, where no picture of the page has it. So a
// list that is being opened is drawn by the page instead.
addEventListener(
  'pointerdown',
  event => {
    const list = event.composedPath()[0];
    if (list instanceof HTMLSelectElement && !list.multiple && list.size < 2) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(
        'select:is(:hover, :open), ::picker(select) { appearance: base-select !important }'
      );
      const root = list.getRootNode();
      root.adoptedStyleSheets.push(sheet);
      const restore = () =>
        list.matches(':open')
          ? setTimeout(restore, 200)
          : (root.adoptedStyleSheets = root.adoptedStyleSheets.filter(it => it !== sheet));
      setTimeout(restore, 500);
    }
  },
  true
);
