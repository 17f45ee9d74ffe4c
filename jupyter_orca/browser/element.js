// Describes an element for Design Mode. It runs in the page, so its answer is only ever quoted.
(element, details) => {
  const classes = node => [...node.classList].slice(0, 2).map(name => `.${CSS.escape(name)}`);
  const label = element.localName + (element.id ? `#${element.id}` : classes(element).join(''));
  if (!details) {
    return { label };
  }

  const stepTo = node => {
    const root = node.getRootNode();
    const named = ['data-testid', 'name']
      .filter(name => node.hasAttribute(name))
      .map(name => `${node.localName}[${name}=${JSON.stringify(node.getAttribute(name))}]`);
    const plain = node.localName + classes(node).join('');
    const names = [...(node.id ? [`#${CSS.escape(node.id)}`] : []), ...named, plain];
    const only = names.find(name => root.querySelectorAll(name).length === 1);
    if (only) {
      return root.host ? `${stepTo(root.host)} ${only}` : only;
    }
    const peers = [...node.parentNode.children].filter(it => it.localName === node.localName);
    const nth = peers.length > 1 ? `:nth-of-type(${peers.indexOf(node) + 1})` : '';
    const parent = node.parentElement ?? root.host;
    return `${parent ? `${stepTo(parent)} > ` : ''}${node.localName}${nth}`;
  };
  let selector = label;
  try {
    selector = stepTo(element);
  } catch {
    // A tag or attribute that no selector can spell.
  }

  // In a document without a window, a copy loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument().importNode(element, true);
  copy.querySelectorAll('script, style').forEach(node => node.remove());
  for (const node of [copy, ...copy.querySelectorAll('*')].slice(0, 2000)) {
    if (node.type === 'password' || node.type === 'hidden') {
      node.removeAttribute('value');
    }
    for (const attribute of node.attributes) {
      if (attribute.value.length > 200) {
        attribute.value = `${attribute.value.slice(0, 200)}…`;
      }
    }
  }

  // What matters is how it is laid out and looks, where that isn't what any element has.
  const properties = `display position width height margin padding border border-radius color
    background-color background-image font-family font-size font-weight font-style line-height
    text-align text-decoration-line text-transform letter-spacing white-space overflow opacity
    box-shadow transform z-index flex-direction flex-wrap flex-grow justify-content align-items gap
    grid-template-columns`.split(/\s+/);
  const usual = /^(none|normal|auto|static|visible|start|row|nowrap|0|0px( none .*)?|rgba\(0, 0, 0, 0\))$/;
  const drawn = element instanceof SVGElement ? ['fill', 'stroke', 'stroke-width'] : [];
  const style = getComputedStyle(element);
  const css = [...properties, ...drawn]
    .map(name => [name, style.getPropertyValue(name).slice(0, 200)])
    .filter(([name, value]) => value && !usual.test(value) && `${name}${value}` !== 'opacity1')
    .map(([name, value]) => `${name}: ${value};`);

  return { label, selector, html: copy.outerHTML.slice(0, 20000), css: css.join('\n') };
}
