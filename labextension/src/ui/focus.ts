/**
 * Buttons come and go with the engine's state. When the one with the focus goes, the browser would
 * send the keyboard back to the start of the page. This keeps it in the tab or the panel.
 */
export function keepFocusIn(view: HTMLElement): void {
  let holder: Element | undefined;
  const observer = new MutationObserver(() => {
    if (!holder?.isConnected) {
      observer.disconnect();
      if (document.activeElement === document.body) {
        view.focus({ preventScroll: true });
      }
    }
  });
  view.addEventListener('focusin', ({ target }) => {
    observer.disconnect();
    holder = target as Element;
    if (holder.matches('button')) {
      observer.observe(view, { childList: true, subtree: true });
    }
  });
  view.addEventListener('focusout', ({ relatedTarget }) => relatedTarget && observer.disconnect());
}
