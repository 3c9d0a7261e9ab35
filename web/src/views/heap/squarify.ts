export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/**
 * Fills the box with one tile for each value, in order. A row of tiles along the shorter side grows for as long as
 * that brings its worst tile nearer to a square. The values must be positive.
 */
export function squarify(values: number[], box: Box): Box[] {
  const scale = (box.width * box.height) / values.reduce((sum, value) => sum + value, 0);
  const areas = values.map((value) => value * scale);
  const tiles: Box[] = [];
  let { x, y, width, height } = box;
  while (tiles.length < areas.length) {
    const side = Math.min(width, height);
    const thicknessOf = (row: number[]): number => row.reduce((sum, area) => sum + area, 0) / side;
    const worstRatio = (row: number[]): number => {
      const square = thicknessOf(row) ** 2;
      return Math.max(Math.max(...row) / square, square / Math.min(...row));
    };
    const row = [areas[tiles.length]!];
    for (const area of areas.slice(tiles.length + 1)) {
      if (worstRatio([...row, area]) > worstRatio(row)) break;
      row.push(area);
    }
    const thickness = thicknessOf(row);
    const is_column = width >= height;
    let along = 0;
    for (const area of row) {
      const length = area / thickness;
      tiles.push(
        is_column
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (is_column) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}
