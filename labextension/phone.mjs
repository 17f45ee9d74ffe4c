// Bundles the phone page from what tsc has compiled, without JupyterLab.
import { fileURLToPath } from 'node:url';

import { rspack } from '@rspack/core';

const config = {
  mode: 'production',
  devtool: false,
  entry: { main: ['./lib/phone/main.js', './style/phone.css'], worker: './lib/phone/worker.js' },
  output: {
    path: fileURLToPath(new URL('../jupyter_orca/server/phone_page/built', import.meta.url)),
    clean: true
  },
  module: { rules: [{ test: /\.css$/, type: 'css' }] },
  // Jupyter's client code uses these only under Node.
  resolve: { alias: { ws: false, minimist: false } },
  performance: false
};

rspack(config, (error, stats) => {
  if (error || stats.hasErrors()) {
    console.error(error ?? stats.toString('errors-only'));
    process.exitCode = 1;
  }
});
