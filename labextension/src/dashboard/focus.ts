export function cardsIn(parent: Element): HTMLElement[] {
  return [...parent.querySelectorAll<HTMLElement>('[data-agent]')];
}

/** After a reply the user may still be typing, and on a card a letter would answer a request. */
export function returnFocus(card: HTMLElement | null, sent: boolean): void {
  const { activeElement, body } = document;
  if (card && (card.contains(activeElement) || activeElement === body)) {
    (sent ? card.closest<HTMLElement>('.jp-orca-board') : card)?.focus();
  }
}
