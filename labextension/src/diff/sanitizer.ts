import type { IRenderMime } from '@jupyterlab/rendermime';

const FETCHING = '[src]:not([src^="data:"]), [srcset], [poster], [background]';

/**
 * JupyterLab's sanitizer, which also drops whatever would make the browser fetch something.
 * Otherwise an agent without a network could send data out in an image's address.
 */
export function offline(sanitizer: IRenderMime.ISanitizer): IRenderMime.ISanitizer {
  return {
    sanitize: html => {
      const { body } = new DOMParser().parseFromString(sanitizer.sanitize(html), 'text/html');
      body.querySelectorAll(FETCHING).forEach(element => element.replaceWith('[linked media]'));
      body.querySelectorAll<HTMLElement>('[style]').forEach(element => {
        // The browser's own spelling of the style, in which no escape hides an address.
        if (element.style.cssText.includes('url(')) {
          element.removeAttribute('style');
        }
      });
      return sanitizer.sanitize(new XMLSerializer().serializeToString(body));
    }
  };
}
