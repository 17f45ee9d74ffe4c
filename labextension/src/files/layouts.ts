import type { DockLayout, Widget } from '@lumino/widgets';

type Area = DockLayout.AreaConfig;

export function widgetsIn(area: Area | null | undefined): Widget[] {
  if (!area) {
    return [];
  }
  return area.type === 'tab-area' ? area.widgets : area.children.flatMap(widgetsIn);
}

/** The same splits and tabs, less those that have been closed since. */
export function stillOpen(area: Area): Area {
  return area.type === 'tab-area'
    ? { ...area, widgets: area.widgets.filter(widget => !widget.isDisposed) }
    : { ...area, children: area.children.map(stillOpen) };
}
