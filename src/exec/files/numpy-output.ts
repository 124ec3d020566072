// Outputs that are NumPy files: their arrays, without what NumPy leaves to chance.
import { type Dataset, openDataset } from '../../formats/dataset.js';
import { ifReadable } from '../../formats/file-errors.js';
import type { RawLayout } from '../../formats/raw-dump.js';
import type { ItemType } from '../../formats/stored-array.js';
import { ELEMENT_BYTES } from '../../numeric/field.js';

/** A member of an archive that holds strings or Python objects is read as bytes, so the others stay numbers. */
export async function openArrays(path: string, raw?: RawLayout): Promise<Dataset> {
  const dataset = await openDataset(path, raw);
  for (const [name, { open, openBytes }] of [...dataset.arrays]) {
    if (!openBytes || (await ifReadable(open))) continue;
    dataset.arrays.delete(name);
    dataset.arrays.set(`bytes of ${name}`, { open: openBytes, opaque: true });
  }
  return dataset;
}

/** The offsets within an item that belong to no field. They hold whatever the memory held. */
export function paddingOf({ columns, itemBytes }: ItemType): number[] {
  const used = new Uint8Array(itemBytes);
  for (const { byteOffset, type } of columns) used.fill(1, byteOffset, byteOffset + ELEMENT_BYTES[type]);
  return [...used.keys()].filter((offset) => !used[offset]);
}
