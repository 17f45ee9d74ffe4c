// JupyterLab lays out its page sooner without our rules, so they come when first needed.

let loading: Promise<void> | undefined;
let loaded = false;

/** It never fails: a view is of use without them, and the next one asks again. */
export function loadStyles(): Promise<void> {
  loading ??= import('../../style/index.css').then(
    () => void (loaded = true),
    () => (loading = undefined)
  );
  return loading;
}

/** At once if they are there. A terminal or a log measures its room as it opens. */
export function withStyles<T>(work: () => T): T | Promise<T> {
  return loaded ? work() : loadStyles().then(work);
}
