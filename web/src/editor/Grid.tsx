// A preview's cells. Only those in view are in the page, and the keyboard moves an active one among them.
import { useVirtualizer, type VirtualItem } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  memo,
  type MouseEvent,
  useCallback,
  useMemo,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { call, type Cell, type CellPlace, type Column, kindOf, type Preview, shown } from "../api";
import { attempt } from "../state/shell";
import { useTiles } from "./useTiles";

const rowHeight = 26;
const numbersWidth = 60;
const headerRow = -1;
const widthStep = 40;

interface GridProps {
  label: string;
  preview: Preview;
  /** When this changes, the grid goes back to its first row. It keeps its focus and its column. */
  subject?: unknown;
  headerHeight: number;
  header: (column: Column, index: number) => ReactNode;
  selected?: string[];
  /** A click, or with `asked` Enter or a double click. */
  onCell: (place: CellPlace, cell: Cell, asked: boolean) => void;
  /** Gives whether it used the key. */
  onHeaderKey?: (event: KeyboardEvent, column: Column, element: Element) => boolean;
  onEnd?: () => void;
}

function naturalWidth({ name, profile }: Column): number {
  const longest = Math.max(0, ...profile.commonest.map(([text]) => text.length));
  return Math.round(Math.min(Math.max(152, name.length * 7.5 + 68, longest * 7.8 + 22), 340));
}

const idOf = (grid: string, row: number, column: number): string => `${grid}-${row}-${column}`;
const marks = (selected: boolean | undefined, active: boolean): string =>
  (selected ? " selected" : "") + (active ? " active" : "");

interface RowProps {
  id: string;
  row: number;
  top: number;
  columns: VirtualItem[];
  cellAt: (row: number, column: number) => Cell | undefined;
  selected?: number[];
  activeColumn: number;
}

/** Scrolling draws only the rows that come into view. */
const Row = memo(function Row({
  id,
  row,
  top,
  columns,
  cellAt,
  selected,
  activeColumn,
}: RowProps): ReactNode {
  return (
    <div
      role="row"
      aria-rowindex={row + 2}
      style={{ top, height: rowHeight, paddingLeft: columns[0]?.start }}
    >
      {columns.map(({ index, size }) => {
        const cell = cellAt(row, index);
        return (
          <div
            key={index}
            id={idOf(id, row, index)}
            role="gridcell"
            aria-colindex={index + 1}
            data-row={row}
            data-column={index}
            className={
              (cell === undefined ? "" : `is-${kindOf(cell)}`) +
              marks(selected?.includes(index), index === activeColumn)
            }
            style={{ width: size }}
          >
            {cell !== undefined && shown(cell)}
          </div>
        );
      })}
    </div>
  );
});

export function Grid({
  label,
  preview,
  subject,
  headerHeight,
  header,
  selected,
  onCell,
  onHeaderKey,
  onEnd,
}: GridProps): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [widths] = useState(() => new Map<string, number>());
  const widthOf = (column: Column) => widths.get(column.name) ?? naturalWidth(column);
  const [wanted, setActive] = useState<CellPlace>({ row: headerRow, column: 0 });
  const within = ({ row, column }: CellPlace): CellPlace => ({
    row: Math.max(headerRow, Math.min(row, preview.rows - 1)),
    column: Math.max(0, Math.min(column, preview.columns.length - 1)),
  });
  const active = within(wanted);

  const along = (count: number, padding: number) => ({
    count,
    getScrollElement: () => scroller.current,
    paddingStart: padding,
    scrollPaddingStart: padding,
  });
  const rows = useVirtualizer({
    ...along(preview.rows, headerHeight),
    estimateSize: () => rowHeight,
    overscan: 4,
  });
  const columns = useVirtualizer({
    ...along(preview.columns.length, numbersWidth),
    horizontal: true,
    // A new function has the widths worked out again.
    getItemKey: useCallback((index: number) => preview.columns[index]?.name ?? index, [preview]),
    overscan: 1,
    estimateSize(index) {
      const column = preview.columns[index];
      return column ? widthOf(column) : 0;
    },
  });
  const [rowsInView, columnsInView] = [rows.getVirtualItems(), columns.getVirtualItems()];
  const corner = (end: number) => ({
    row: rowsInView.at(end)?.index ?? 0,
    column: columnsInView.at(end)?.index ?? 0,
  });
  const cellAt = useTiles(preview, corner(0), corner(-1));
  const selectedIndices = useMemo(
    () => selected?.map((name) => preview.columns.findIndex((column) => column.name === name)),
    [selected, preview],
  );

  useLayoutEffect(() => {
    if (rows.scrollOffset) rows.scrollToOffset(0);
    setActive((before) => (before.row > 0 ? { ...before, row: 0 } : before));
  }, [rows, subject]);

  const atEnd = corner(-1).row === preview.rows - 1;
  useEffect(() => void (atEnd && scroller.current?.scrollTop && onEnd?.()), [atEnd, onEnd]);

  function setWidth(name: string, width: number) {
    widths.set(name, Math.max(80, width));
    columns.measure();
  }

  function onKeyDown(event: KeyboardEvent) {
    const { row, column } = active;
    const page = Math.floor((event.currentTarget.clientHeight - headerHeight) / rowHeight);
    const moves: Partial<Record<string, Partial<CellPlace>>> = {
      ArrowUp: { row: row - 1 },
      ArrowDown: { row: row + 1 },
      ArrowLeft: { column: column - 1 },
      ArrowRight: { column: column + 1 },
      PageUp: { row: row - page },
      PageDown: { row: row + page },
      Home: event.ctrlKey ? { row: headerRow } : { column: 0 },
      End: event.ctrlKey ? { row: Infinity } : { column: Infinity },
    };
    const move = event.altKey ? undefined : moves[event.key];
    const [cell, of] = [cellAt(row, column), preview.columns[column]];
    if (move) {
      const next = within({ ...active, ...move });
      setActive(next);
      if (next.row !== row) rows.scrollToIndex(Math.max(next.row, 0));
      columns.scrollToIndex(next.column);
    } else if (of && ["+", "-"].includes(event.key) && !event.ctrlKey && !event.metaKey) {
      setWidth(of.name, widthOf(of) + (event.key === "+" ? widthStep : -widthStep));
    } else if (row === headerRow) {
      if (
        !of ||
        !onHeaderKey?.(event, of, document.getElementById(idOf(id, row, column)) ?? event.currentTarget)
      )
        return;
    } else if (event.key === "Enter" && cell !== undefined) {
      onCell(active, cell, true);
    } else if (event.key === "c" && (event.ctrlKey || event.metaKey)) {
      attempt(async () =>
        navigator.clipboard.writeText(shown((await call("cell", { id: preview.id, ...active })).cell)),
      );
    } else return;
    event.preventDefault();
  }

  function resize(event: PointerEvent, name: string, start: number) {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const left =
      (scroller.current?.getBoundingClientRect().left ?? 0) + start - (scroller.current?.scrollLeft ?? 0);
    setWidth(name, event.clientX - left);
  }

  function onClick({ target, detail }: MouseEvent) {
    const { row, column } = (target as HTMLElement).dataset;
    if (row === undefined) return;
    const place = { row: Number(row), column: Number(column) };
    const cell = cellAt(place.row, place.column);
    setActive(place);
    if (cell !== undefined) onCell(place, cell, detail > 1);
  }

  return (
    <div
      ref={scroller}
      className="grid"
      role="grid"
      aria-label={label}
      aria-rowcount={preview.rows + 1}
      aria-colcount={preview.columns.length}
      aria-activedescendant={idOf(id, active.row, active.column)}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <div style={{ width: columns.getTotalSize(), height: rows.getTotalSize() }}>
        <div role="row" className="headers" style={{ height: headerHeight }}>
          <div className="corner" />
          {columnsInView.map(({ index, start, size }) => {
            const column = preview.columns[index];
            return (
              column && (
                <div
                  key={index}
                  id={idOf(id, headerRow, index)}
                  role="columnheader"
                  aria-label={column.name}
                  aria-selected={selected?.includes(column.name)}
                  className={marks(
                    selected?.includes(column.name),
                    active.row === headerRow && active.column === index,
                  )}
                  style={{ left: start, width: size }}
                  onPointerDown={() => setActive({ row: headerRow, column: index })}
                >
                  {header(column, index)}
                  <div
                    className="resizer"
                    onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
                    onPointerMove={(event) => resize(event, column.name, start)}
                  />
                </div>
              )
            );
          })}
        </div>
        <div className="row-numbers" aria-hidden>
          {rowsInView.map(({ index, start }) => (
            <div key={index} style={{ top: start - headerHeight }}>
              {index + 1}
            </div>
          ))}
        </div>
        {rowsInView.map(({ index, start }) => (
          <Row
            key={index}
            id={id}
            row={index}
            top={start}
            columns={columnsInView}
            cellAt={cellAt}
            selected={selectedIndices}
            activeColumn={index === active.row ? active.column : -1}
          />
        ))}
      </div>
    </div>
  );
}
