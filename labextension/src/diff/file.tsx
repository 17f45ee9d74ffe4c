import * as React from 'react';

import { hasCode } from '../api/engine';
import type { IFileDiff } from '../api/generated';
import { Toggle } from '../ui/button';
import { Pending, useOrca } from '../ui/context';
import { failureOf, useLatest, useNear } from '../ui/loading';
import { Notes } from '../ui/notes';
import { bytes } from '../ui/wording';
import { type IPlaced, isEdit, place, type Remark } from './comments/places';
import { Remarks } from './comments/remarks';
import { Source, useBegin } from './comments/source';
import { useDiff, useFileArgs } from './context';
import { Counts, Tool } from './controls';
import { Images } from './data/images';
import { Table } from './data/table';
import { useDesk, useReview } from './desk';
import { OutdatedChoice, TakeFiles, useChooser } from './dropping';
import { Cells } from './notebook/cells';
import { type Edit, editsOf } from './text/lines';

interface IFileProps {
  listed: IFileDiff;
  remarks: Remark[];
  viewed: boolean;
  onViewed?: (file: IFileDiff, viewed: boolean) => void;
}

/** One changed file. It loads, and is refreshed, only while it is near the screen. */
export const File = React.memo(
  function File({ listed, remarks, viewed, onViewed }: IFileProps): React.ReactElement {
    const { engine } = useOrca();
    const { languages } = useDiff();
    const { desk, canComment, canEdit, canDrop, refresh } = useReview();
    const { path, old_path, status, preview } = listed;
    const section = React.useRef<HTMLElement>(null);
    const near = useNear(section);
    const folded = useDesk(desk, state => state.folded.get(path)) ?? viewed;
    const [asText, setAsText] = React.useState(false);
    const previewed = preview !== null && !asText;

    const args = useFileArgs(listed);
    const load = React.useCallback(
      async () => (previewed ? listed : engine.call('diff.file', args)),
      [engine, args, previewed, listed]
    );
    const loaded = useLatest(load, null, near && !folded);
    React.useEffect(
      () => void (hasCode(loaded.error, 'stale') && refresh()),
      [loaded.error, refresh]
    );

    const file = loaded.value ?? listed;
    const begin = useBegin(file);
    const language = languages.findByFileName(path)?.name;
    const editable = canEdit && status !== 'deleted' && file.after !== undefined;
    const start: typeof begin = (...writing) => {
      desk.fold(path, false);
      begin(...writing);
    };
    const placed = remarks.map(remark => place(remark, file));
    const inside = (at: IPlaced) =>
      file.cells
        ? at.cell !== null
        : file.after !== undefined && at.cell === null && (at.line !== null || isEdit(at.remark));
    const above = placed.filter(at => !inside(at)).map(at => ({ ...at, cell: null, line: null }));

    return (
      <section
        ref={section}
        className="jp-orca-file"
        aria-label={path}
        data-path={path}
        data-stop="file"
        data-change=""
        tabIndex={-1}
      >
        <header className="jp-orca-line">
          {canDrop && <TakeFiles name={path} files={[listed]} />}
          <button
            type="button"
            className="jp-orca-folder"
            title={path}
            aria-expanded={!folded}
            data-key="o"
            onClick={() => desk.fold(path, !folded)}
          >
            <span className="jp-orca-name">
              {old_path && <small>{old_path} → </small>}
              {path}
            </span>
          </button>
          <span className={`jp-orca-change jp-mod-${status}`}>{status}</span>
          <Counts {...listed} />
          {preview && listed.kind === 'text' && !folded && (
            <Toggle label="As text" on={asText} onChange={setAsText} />
          )}
          {editable && !remarks.some(isEdit) && (
            <Tool
              label="Edit"
              name={`Edit ${path}`}
              shortcut="e"
              onClick={() => start('edit', { quote: file.after, language, at: lineToEdit(file) })}
            />
          )}
          {canComment && (
            <Tool
              label="Comment"
              name={`Comment on ${path}`}
              shortcut="c"
              onClick={() => start('comment', { side: status === 'deleted' ? 'old' : 'new' })}
            />
          )}
          {onViewed && (
            <label className="jp-orca-viewed" title="It stays marked until it changes (v)">
              <input
                type="checkbox"
                data-key="v"
                checked={viewed}
                onChange={() => onViewed(file, !viewed)}
              />
              Viewed
            </label>
          )}
        </header>
        <OutdatedChoice file={listed} />
        {!folded && (
          <>
            {loaded.value && <Remarks of={above} />}
            {(!loaded.value || !!failureOf(loaded)) && <Pending error={failureOf(loaded)} />}
            {loaded.value && (
              <Content
                file={file}
                previewed={previewed}
                language={language}
                placed={placed.filter(inside)}
              />
            )}
          </>
        )}
      </section>
    );
  },
  (old, now) =>
    old.listed === now.listed &&
    old.viewed === now.viewed &&
    old.onViewed === now.onViewed &&
    JSON.stringify(old.remarks) === JSON.stringify(now.remarks)
);

interface IContentProps {
  file: IFileDiff;
  language?: string;
  placed: IPlaced[];
}

function Content(props: IContentProps & { previewed: boolean }): React.ReactElement {
  const { file, placed } = props;
  if (props.previewed) {
    return file.preview === 'table' ? <Table file={file} /> : <Images file={file} />;
  }
  const sizes = [file.size_before, file.size_after].flatMap(size =>
    size === null ? [] : bytes(size)
  );
  const binary = file.kind === 'binary' && !file.note ? 'Binary file: ' : '';
  return (
    <>
      <Notes of={file.note ? [file.note] : []} />
      {file.cells ? (
        <Cells file={file} placed={placed} />
      ) : file.before || file.after || placed.length > 0 ? (
        <Text file={file} placed={placed} language={props.language} />
      ) : (
        <p className="jp-orca-empty">{binary + sizes.join(' → ')}</p>
      )}
    </>
  );
}

function Text({ file, language, placed }: IContentProps): React.ReactElement {
  const { before = '', after = '', patch = '' } = file;
  const hunks = React.useMemo(() => editsOf(patch).map(asHunk), [patch]);
  const choose = useChooser(file, 'hunks', hunks);
  const choice =
    choose && ((edit: Edit) => choose(asHunk(edit), `the change at line ${edit.new.start + 1}`));
  return <Source {...{ file, placed, before, after, patch, language, choice }} />;
}

/** The line under the cursor, or else the first that changed. */
function lineToEdit({ patch = '' }: IFileDiff): number {
  const { side, line } = (document.activeElement as HTMLElement | null)?.dataset ?? {};
  return side === 'new' ? Number(line) : (editsOf(patch)[0]?.new.start ?? 0) + 1;
}

function asHunk({ old, new: now }: Edit) {
  return { old_start: old.start, old_end: old.stop, new_start: now.start, new_end: now.stop };
}
