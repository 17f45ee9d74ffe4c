import * as React from 'react';
import { flushSync } from 'react-dom';

import type { IFileDiff } from '../api/generated';
import { useNear } from '../ui/loading';
import { count } from '../ui/wording';
import type { Remark } from './comments/places';
import { useReview } from './desk';
import { File } from './file';
import { Unfold } from './text';

/** Files are added in steps as the reader scrolls, and only so many are on the page at once. */
const STEP = 20;
const MOST = 200;

export interface IFiles {
  /** Bring a file to the top, with the focus. */
  show(path: string): void;
}

interface IFilesProps {
  /** In the order of their paths. */
  files: IFileDiff[];
  remarks: ReadonlyMap<string, Remark[]>;
  viewed: ReadonlySet<string>;
  onViewed?: (file: IFileDiff, viewed: boolean) => void;
  children?: React.ReactNode;
}

/** The changed files one after another, or a stretch of them around the reader's place. */
export const Files = React.forwardRef<IFiles, IFilesProps>(function Files(props, ref) {
  const { files, remarks, viewed, onViewed } = props;
  const { desk } = useReview();
  const list = React.useRef<HTMLDivElement>(null);
  // By path, so that files which appear or go elsewhere don't move it.
  const [{ from, length }, setStretch] = React.useState({ from: '', length: STEP });
  const start = Math.max(
    files.findIndex(({ path }) => path >= from),
    0
  );
  const stop = Math.min(start + length, files.length);
  const cover = (first: number, end: number) =>
    setStretch({ from: first > 0 ? files[first].path : '', length: end - Math.max(first, 0) });

  const sections = () => [...list.current!.querySelectorAll<HTMLElement>('[data-path]')];
  const show = (path: string, cover?: () => void) => {
    flushSync(() => cover?.());
    const section = sections().find(({ dataset }) => dataset.path === path);
    section?.focus({ preventScroll: true });
    section?.scrollIntoView({ block: 'start' });
  };
  React.useImperativeHandle(ref, () => ({
    show: path => {
      const index = files.findIndex(file => file.path === path);
      const outside = index < start || index >= stop;
      show(path, () => outside && cover(index - 1, index + STEP));
    }
  }));

  const follow = (section: HTMLElement | null | undefined) => {
    const current = section?.dataset.path;
    if (current && current !== desk.state.current) {
      desk.update({ current });
    }
  };
  const onScroll = () => {
    const { top, bottom } = list.current!.getBoundingClientRect();
    const seen = sections().filter(section => {
      const box = section.getBoundingClientRect();
      return box.bottom > top + 1 && box.top < bottom;
    });
    follow(seen.find(section => section.contains(document.activeElement)) ?? seen[0]);
  };
  const showEarlier = () =>
    show(files[start - 1].path, () => cover(start - STEP, Math.min(stop, start - STEP + MOST)));

  return (
    <div
      className="jp-orca-files"
      ref={list}
      onScroll={onScroll}
      onFocus={({ target }) => follow(target.closest<HTMLElement>('[data-path]'))}
    >
      {props.children}
      {start > 0 && (
        <Unfold label={`Show more (${count(start, 'file')} above)`} onClick={showEarlier} />
      )}
      {files.slice(start, stop).map(file => (
        <File
          key={file.path}
          listed={file}
          remarks={remarks.get(file.path) ?? []}
          viewed={viewed.has(file.path)}
          onViewed={onViewed}
        />
      ))}
      {stop < files.length && (
        <More
          key={stop}
          left={files.length - stop}
          onNear={() => cover(Math.max(start, stop + STEP - MOST), stop + STEP)}
        />
      )}
    </div>
  );
});

function More({ left, onNear }: { left: number; onNear: () => void }): React.ReactElement {
  const end = React.useRef<HTMLParagraphElement>(null);
  const near = useNear(end);
  React.useEffect(() => void (near && React.startTransition(onNear)), [near, onNear]);
  return (
    <p className="jp-orca-empty jp-orca-more-files" ref={end}>
      {count(left, 'more file')}
    </p>
  );
}
