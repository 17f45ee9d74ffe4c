import { ReactWidget } from '@jupyterlab/ui-components';
import type { Widget } from '@lumino/widgets';
import * as React from 'react';

import { messageOf } from '../api/engine';
import type { IOrca } from '../tokens';
import { OrcaContext, Pending } from './context';
import { loadStyles } from './styles';

/** A widget whose components can use the engine and our commands, and may be lazy. */
export function orcaWidget(orca: IOrca, element: React.ReactElement): Widget {
  void loadStyles();
  const widget = ReactWidget.create(<Provider orca={orca}>{element}</Provider>);
  widget.addClass('jp-orca');
  return widget;
}

/** A command that isn't registered has no button. A new context draws it once a plugin adds it. */
function Provider({ orca, children }: React.PropsWithChildren<{ orca: IOrca }>) {
  const [context, renew] = React.useReducer(() => ({ ...orca }), orca);
  React.useLayoutEffect(() => {
    const onChange = (_: unknown, { id, type }: { id?: string; type: string }) => {
      if (type === 'added' && id?.startsWith('orca:')) {
        renew();
      }
    };
    orca.commands.commandChanged.connect(onChange);
    return () => void orca.commands.commandChanged.disconnect(onChange);
  }, [orca]);
  return (
    <OrcaContext.Provider value={context}>
      <Failsafe>
        <React.Suspense fallback={<Pending />}>{children}</React.Suspense>
      </Failsafe>
    </OrcaContext.Provider>
  );
}

/** React would leave a blank, also when a view's code can't be fetched after an upgrade. */
class Failsafe extends React.Component<React.PropsWithChildren, { error?: unknown }> {
  override state = { error: undefined };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? (
      <Pending
        error={`This view has failed. Reload the page to get it back.\n${messageOf(error)}`}
      />
    ) : (
      this.props.children
    );
  }
}
