import * as React from 'react';

import type { Engine } from '../api/engine';
import type { IWorktree } from '../api/generated';
import { perform } from '../commands/perform';
import { announce, showError } from '../ui/dialogs';
import { Checkbox, SelectField, showForm, TextField } from '../ui/form';
import { count } from '../ui/wording';

const LONGEST_SIDE = 3000;
const HTML_CHARACTERS = 20_000;

export interface IOutputOnScreen {
  node: HTMLElement;
  /** The notebook, and the cell's number from 1. */
  path: string;
  cell: number;
  source: string;
  view?: string;
}

/** Design Mode for a notebook's output: ask for a note, and keep it as a draft comment. */
export async function annotateOutput(
  engine: Engine,
  { node, path, cell, source, view }: IOutputOnScreen,
  worktrees: IWorktree[]
): Promise<void> {
  const picture = await pictureOf(node).catch(() => undefined);
  const about = { path, cell, view, quote: source, html: htmlOf(node) };
  const kept = await showForm({
    title: `Comment on the output of cell ${cell}`,
    accept: 'Save comment',
    fields: values => (
      <>
        {picture ? (
          <img className="jp-orca-crop" alt="The output" src={picture} />
        ) : (
          <small>No picture could be taken of it, so its code and HTML go alone.</small>
        )}
        <TextField values={values} name="text" label="What should the agent change?" rows={4} />
        <SelectField
          values={values}
          name="worktree"
          label="For the agent in"
          options={worktrees.map(({ id }) => [id, engine.fleet.fullName(id)])}
        />
        <Checkbox values={values} name="send" label="Send it now, with the other unsent comments" />
      </>
    ),
    submit: async ({ text = '', worktree = '', send }) => {
      const base64 = picture?.split(',')[1];
      await engine.call('comment.annotate', { ...about, worktree, text, picture: base64 });
      return { worktree, send };
    }
  });
  if (kept?.send) {
    const task = { doing: 'Sending…', repo: engine.fleet.worktrees.get(kept.worktree)?.repo };
    await perform(engine, 'comment.send', { worktree: kept.worktree }, task).then(
      sent => announce(`The agent gets ${count(sent.length, 'comment')}.`),
      (error: unknown) => showError('Send Comments', error)
    );
  } else if (kept) {
    announce(`Saved. Send it from the diff of ${engine.fleet.fullName(kept.worktree)}.`);
  }
}

/** A PNG as a data URL. A plot that is an image is taken as it is, without the room around it. */
async function pictureOf(node: HTMLElement): Promise<string> {
  const [image, ...others] = node.querySelectorAll('img');
  if (image && others.length === 0 && !node.innerText.trim()) {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(image.naturalWidth, image.naturalHeight));
    const [width, height] = [scale * image.naturalWidth, scale * image.naturalHeight];
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    const context = canvas.getContext('2d')!;
    context.fillStyle = 'white';
    context.fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width, height);
    return canvas.toDataURL();
  }
  const { toPng } = await import('html-to-image');
  return toPng(node, {
    skipFonts: true,
    height: Math.min(node.offsetHeight, LONGEST_SIDE),
    backgroundColor: getComputedStyle(node).getPropertyValue('--jp-layout-color0')
  });
}

function htmlOf(node: HTMLElement): string {
  const copy = document.implementation.createHTMLDocument().importNode(node, true);
  copy.querySelectorAll('script, style').forEach(part => part.remove());
  const html = new XMLSerializer().serializeToString(copy);
  return html.replace(/(data:[^,"]*,)[^"]*/g, '$1…').slice(0, HTML_CHARACTERS);
}
