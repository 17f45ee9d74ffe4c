import * as React from 'react';

import { groupBy } from '../api/fleet';
import type { IFileDiff } from '../api/generated';
import { count } from '../ui/wording';
import { isEdit, isOpen, type Remark } from './comments/places';
import { Counts } from './controls';
import { useDesk, useReview } from './desk';
import { TakeFiles } from './dropping';

/** As in the style sheet. Only the rows around those in view exist. */
const ROW_PX = 22;
const ROWS = 100;
const LETTERS = { added: 'A', deleted: 'D', modified: 'M', renamed: 'R' };

/** A file, or a folder, whose path ends with a slash, with the changed files beneath it. */
interface INode {
  path: string;
  name: string;
  depth: number;
  files: IFileDiff[];
}

interface ITreeProps {
  /** In the order of their paths. */
  files: IFileDiff[];
  remarks: ReadonlyMap<string, Remark[]>;
  viewed: ReadonlySet<string>;
  onOpen: (path: string) => void;
}

export function Tree({ files, remarks, viewed, onOpen }: ITreeProps): React.ReactElement {
  const { desk } = useReview();
  const [closed, setClosed] = React.useState<string[]>([]);
  const nodes = React.useMemo(() => nodesOf(files, '', 0, closed), [files, closed]);
  const [first, setFirst] = React.useState(0);
  const list = React.useRef<HTMLDivElement>(null);

  const current = useDesk(desk, state => state.current);
  const index = nodes.findIndex(node => node.path === current);
  React.useEffect(() => {
    const { scrollTop, clientHeight } = list.current!;
    const top = index * ROW_PX;
    if (index >= 0) {
      list.current!.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_PX - clientHeight));
    }
  }, [index]);

  const row = ({ path, name, depth, files }: INode) => {
    const folder = path.endsWith('/');
    const open = !closed.includes(path);
    const toggle = () => setClosed(open ? [...closed, path] : closed.filter(it => it !== path));
    const sum = (read: (file: IFileDiff) => number) => files.reduce((all, it) => all + read(it), 0);
    const comments = sum(
      file => remarks.get(file.path)?.filter(it => isOpen(it) && !isEdit(it)).length ?? 0
    );
    const seen = files.every(file => viewed.has(file.path));
    const { status } = files[0];
    return (
      <li key={path} className="jp-orca-line" aria-current={path === current || undefined}>
        <TakeFiles name={`${path} (in the tree)`} files={files} tabIndex={folder ? 0 : -1} />
        <button
          type="button"
          className={folder ? 'jp-orca-folder' : 'jp-orca-leaf'}
          style={{ paddingLeft: depth * 12 }}
          title={folder ? `${path}: ${count(files.length, 'file')}` : `${path}: ${status}`}
          aria-expanded={folder ? open : undefined}
          onClick={folder ? toggle : () => onOpen(path)}
        >
          {!folder && <b className={`jp-mod-${status}`}>{LETTERS[status]}</b>}
          <span className="jp-orca-item">{name}</span>
          {comments > 0 && (
            <span className="jp-orca-bubble" role="img" aria-label={count(comments, 'comment')}>
              {comments}
            </span>
          )}
          <Counts additions={sum(it => it.additions)} deletions={sum(it => it.deletions)} />
          <span className="jp-orca-tick" role="img" aria-label={seen ? 'viewed' : 'not viewed'}>
            {seen && '✓'}
          </span>
        </button>
      </li>
    );
  };
  const start = Math.max(Math.min(first, nodes.length - ROWS), 0);
  return (
    <div
      className="jp-orca-tree"
      ref={list}
      onScroll={({ currentTarget }) =>
        setFirst(Math.floor(currentTarget.scrollTop / ROW_PX / 10) * 10 - 10)
      }
    >
      <ul style={{ height: nodes.length * ROW_PX, paddingTop: start * ROW_PX }}>
        {nodes.slice(start, start + ROWS).map(row)}
      </ul>
    </div>
  );
}

/** The rows for the files beneath `folder`. A folder that holds only another shares its row. */
function nodesOf(files: IFileDiff[], folder: string, depth: number, closed: string[]): INode[] {
  const child = (path: string, parent: string) =>
    path.slice(0, path.indexOf('/', parent.length) + 1 || undefined);
  return [...groupBy(files, file => child(file.path, folder))].flatMap(([path, beneath]) => {
    while (path.endsWith('/')) {
      const deeper = child(beneath[0].path, path);
      if (!deeper.endsWith('/') || !beneath.at(-1)!.path.startsWith(deeper)) {
        break;
      }
      path = deeper;
    }
    const node = {
      path,
      name: path.slice(folder.length).replace(/\/$/, ''),
      depth,
      files: beneath
    };
    const isLeaf = !path.endsWith('/') || closed.includes(path);
    return isLeaf ? node : [node, ...nodesOf(beneath, path, depth + 1, closed)];
  });
}
