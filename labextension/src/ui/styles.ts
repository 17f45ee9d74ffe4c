// JupyterLab lays out its page sooner without our rules, so they come when first needed.

let loading: Promise<void> | undefined;
let loaded = false;

export function loadStyles(): Promise<void> {
  loading ??= import('../../style/index.css').catch(console.error).then(() => void (loaded = true));
  return loading;
}

/** At once if they are there. A terminal or a log measures its room as it opens. */
export function withStyles<T>(work: () => T): T | Promise<T> {
  return loaded ? work() : loadStyles().then(work);
}
