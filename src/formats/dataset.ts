// What a path holds: a plotfile, an array, an archive of arrays, or a folder of any of those.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { InputError } from '../base/errors.js';
import { withFile } from './binary-file.js';
import { accessing } from './file-errors.js';
import { NPY_MAGIC, openNpy } from './npy.js';
import { listNpz } from './npz.js';
import { isPlotfile } from './plotfile/header.js';
import { openRawDump, type RawLayout } from './raw-dump.js';
import type { StoredArray } from './stored-array.js';

export interface ArrayEntry {
  open(): StoredArray | Promise<StoredArray>;
  /** For a member of an archive, whatever it holds. */
  openBytes?(): StoredArray;
  /** A file of no known format, seen as bytes. */
  opaque?: boolean;
}

/** Names are paths within the folder, without `.npy` or `.npz`. A plotfile or array given directly has the name ''. */
export interface Dataset {
  plotfiles: Map<string, string>;
  arrays: Map<string, ArrayEntry>;
  /** Folders within a plotfile that are not its levels, such as particles. */
  unread: string[];
}

/** Percent-encodes what a file name cannot hold on every system. */
export function fileNameOf(fieldName: string): string {
  return `${fieldName.replace(/[%/\\:*?"<>|\p{Cc}]/gu, (character) => encodeURIComponent(character).replace('*', '%2A'))}.npy`;
}

function arrayNameOf(relativePath: string): string {
  return relativePath
    .replace(/\.np[yz]$/i, '')
    .replace(/%([0-7][0-9A-F])/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function isFolder(path: string): boolean {
  return accessing('read', path, () => statSync(path)).isDirectory();
}

function formatOf(path: string, raw: RawLayout | undefined): 'npy' | 'npz' | undefined {
  const extension = /\.(np[yz])$/i.exec(path)?.[1].toLowerCase() as 'npy' | 'npz' | undefined;
  if (extension) return extension;
  if (raw) return undefined;
  const opening = withFile(path, (file) => file.peek(0, NPY_MAGIC.length)).toString('latin1');
  return opening === NPY_MAGIC ? 'npy' : undefined;
}

/** With `raw`, every file that is not named as NumPy's is a dump of that layout. */
export async function openDataset(root: string, raw?: RawLayout): Promise<Dataset> {
  const dataset: Dataset = { plotfiles: new Map(), arrays: new Map(), unread: [] };
  const addArray = (name: string, entry: ArrayEntry): void => {
    if (dataset.arrays.has(name)) throw new InputError(`${root} holds two arrays named "${name}".`);
    dataset.arrays.set(name, entry);
  };
  const addFile = async (path: string, name: string): Promise<void> => {
    const format = formatOf(path, raw);
    if (format === 'npy') {
      addArray(arrayNameOf(name), { open: () => openNpy(path) });
    } else if (format === 'npz') {
      for (const [member, entry] of await listNpz(path)) addArray(posix.join(arrayNameOf(name), member), entry);
    } else {
      addArray(name, { open: () => openRawDump(path, raw ?? { dtype: 'u8' }), opaque: !raw });
    }
  };
  const addFolder = async (path: string, name: string, ancestors: string[]): Promise<void> => {
    const real = realpathSync(path);
    if (ancestors.includes(real)) return;
    const plotfile = isPlotfile(path);
    if (plotfile) dataset.plotfiles.set(name, path);
    for (const child of accessing('read', path, () => readdirSync(path)).sort(byNumberedName)) {
      const [childPath, childName] = [join(path, child), posix.join(name, child)];
      if (!isFolder(childPath)) {
        if (!plotfile || /\.np[yz]$/i.test(child)) await addFile(childPath, childName);
      } else if (!plotfile) {
        await addFolder(childPath, childName, [...ancestors, real]);
      } else if (!/^Level_\d+$/.test(child)) {
        dataset.unread.push(childName);
      }
    }
  };
  await (isFolder(root) ? addFolder(root, '', []) : addFile(root, ''));
  return dataset;
}

/** Puts `plt9` before `plt10`. */
export const byNumberedName = new Intl.Collator('en', { numeric: true }).compare;

export function stemOf(path: string): string {
  return arrayNameOf(basename(path));
}
