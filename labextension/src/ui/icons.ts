import { LabIcon } from '@jupyterlab/ui-components';

// JupyterLab's themes recolour the jp-icon3 class.
function icon(name: string, path: string): LabIcon {
  return new LabIcon({
    name: `jupyter-orca:${name}`,
    svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24"><path class="jp-icon3 jp-icon-selectable" fill="#616161" fill-rule="evenodd" d="${path}"/></svg>`
  });
}

/** A chequered flag. */
export const raceIcon = icon(
  'race',
  'M3 2h2v1h17v13H5v6H3zM5 4.5v3.3h3.9V4.5zm7.8 0v3.3h3.9V4.5zM8.9 7.8v3.4h3.9V7.8zm7.8 0v3.4h3.8V7.8zM5 11.2v3.3h3.9v-3.3zm7.8 0v3.3h3.9v-3.3z'
);

export const diffIcon = icon('diff', 'M11 3h2v5h5v2h-5v5h-2v-5H6V8h5zM6 18h12v2H6z');

/** A branch that leaves a trunk. */
export const worktreeIcon = icon(
  'worktree',
  'M7 2a3 3 0 0 1 1 5.83v5.3A7 7 0 0 1 12 12h1a3 3 0 0 0 3-2.17A3 3 0 1 1 18 9.83 5 5 0 0 1 13 14h-1c-2 0-3.4.8-3.85 2.23A3 3 0 1 1 6 16.17V7.83A3 3 0 0 1 7 2z'
);

/** Columns of cards. */
export const dashboardIcon = icon(
  'dashboard',
  'M2 3h6v5H2zm0 6.5h6v5H2zM2 16h6v5H2zM9.5 3h5.5v5H9.5zm7 0H22v5h-5.5zm0 6.5H22v5h-5.5z'
);

/** One task above two. */
export const runIcon = icon('run', 'M8 2h8v6h-3v3h6v5h3v6h-8v-6h3v-3H7v3h3v6H2v-6h3v-5h6V8H8z');

/** A window with an address bar. */
export const browserIcon = icon('browser', 'M2 4h20v16H2zm2 6v8h16v-8zm0-4v2h2V6zm4 0v2h12V6z');

/** A monitor. */
export const displayIcon = icon('display', 'M2 3h20v14h-9v2h4v2H7v-2h4v-2H2zm2 2v10h16V5z');
