import { useCallback, useEffect, useMemo, useReducer } from "react";
import { call, type Cell, type CellPlace, type Preview, type Tile } from "../api";
import { showFailure } from "../state/shell";

const keptTiles = 200;
const start = (index: number, size: number): number => Math.max(index - (index % size), 0);

/** Fetches the cells from `first` to `last`, a tile at a time. Those that have not arrived are undefined. */
export function useTiles(
  preview: Preview,
  first: CellPlace,
  last: CellPlace,
): (row: number, column: number) => Cell | undefined {
  const { id, tile_rows: height, tile_columns: width } = preview;
  const tiles = useMemo(() => new Map<string, Tile | null>([["0,0", preview.first_tile]]), [preview]);
  const [arrivals, redraw] = useReducer((count: number) => count + 1, 0);

  const [top, bottom] = [
    start(first.row - height / 2, height),
    Math.min(start(last.row + height / 2, height), preview.rows - 1),
  ];
  const [left, right] = [
    start(first.column - 2, width),
    start(Math.min(last.column + 2, preview.columns.length - 1), width),
  ];

  useEffect(() => {
    if (tiles.size > keptTiles) tiles.clear();
    for (let row = top; row <= bottom; row += height) {
      for (let column = left; column <= right; column += width) {
        const key = `${row},${column}`;
        if (tiles.has(key)) continue;
        tiles.set(key, null);
        call("tile", { id, row, column }).then(
          (tile) => {
            tiles.set(key, tile);
            redraw();
          },
          (thrown: unknown) => {
            tiles.delete(key);
            showFailure(thrown);
          },
        );
      }
    }
  }, [tiles, id, height, width, top, bottom, left, right]);

  return useCallback(
    (row, column) =>
      tiles.get(`${start(row, height)},${start(column, width)}`)?.[column % width]?.[row % height],
    // eslint-disable-next-line react-hooks/exhaustive-deps -- A new function has the rows drawn again.
    [tiles, height, width, arrivals],
  );
}
