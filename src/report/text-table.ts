// Aligned columns of plain text.
import Table from 'cli-table3';

const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
  'middle',
];

export interface Rows {
  header: string[];
  rows: string[][];
}

export function textTable({ header, rows }: Rows): string {
  const table = new Table({
    head: header,
    chars: Object.fromEntries(BORDERS.map((border) => [border, ''])),
    style: { head: [], border: [] },
  });
  table.push(...rows);
  return table.toString().replace(/ +$/gm, '');
}
