// Groups a run's files into outputs, and digests what each means: a plotfile by its values, an archive by its arrays.
import { createHash, type Hash } from 'node:crypto';
import { join, posix } from 'node:path';
import { CHUNK_BYTES } from '../../formats/binary-file.js';
import { byNumberedName } from '../../formats/dataset.js';
import { ifReadable } from '../../formats/file-errors.js';
import { filesOf, openPlotfile, type Plotfile } from '../../formats/plotfile/header.js';
import { readableParts, withReaders } from '../../formats/plotfile/reader.js';
import { openRawDump } from '../../formats/raw-dump.js';
import type { StoredArray } from '../../formats/stored-array.js';
import { product } from '../../numeric/field.js';
import { roundUp } from '../../numeric/multiples.js';
import { openArrays, paddingOf } from './numpy-output.js';
import { comparableLines, type TextRules } from './text-output.js';
import type { WrittenFile } from './workspace.js';

export interface Output {
  /** The path within the working folder. */
  name: string;
  /** Where it is kept. */
  path: string;
  /** What cannot be read as the format that its name suggests is compared as bytes. */
  format: 'plotfile' | 'numpy' | 'text' | 'bytes';
  digest: string;
  /** True if it holds nothing to compare. */
  empty: boolean;
  /** The members of an archive that are compared as bytes. */
  untyped?: string[];
  rules: TextRules;
}

export interface RunOutputs {
  /** In the order of writing. */
  outputs: Output[];
  /** Records of when and where a run was made, which are not compared. */
  sideFiles: string[];
}

export async function digestOutputs(
  folder: string,
  files: readonly WrittenFile[],
  rules: TextRules,
): Promise<RunOutputs> {
  const dated: (Output & { writtenAtMs: number })[] = [];
  const inPlotfiles = new Set<string>();
  for (const { path: header, writtenAtMs } of files.filter(({ path }) => posix.basename(path) === 'Header')) {
    const name = posix.dirname(header);
    const plotfile = await ifReadable(() => openPlotfile(join(folder, name)));
    if (!plotfile) continue;
    for (const path of filesOf(plotfile)) inPlotfiles.add(path);
    dated.push({
      name,
      path: plotfile.path,
      format: 'plotfile',
      digest: digestPlotfile(plotfile),
      empty: false,
      rules,
      writtenAtMs,
    });
  }

  const sideFiles: string[] = [];
  for (const { path: name, size, writtenAtMs } of files) {
    const path = join(folder, name);
    // A rank that has no box may leave an empty data file.
    if (inPlotfiles.has(path) || (size === 0 && /_D_\d+$/.test(name))) continue;
    if (/job_info$/.test(name)) sideFiles.push(name);
    else dated.push({ ...(await digestFile(name, path, rules)), writtenAtMs });
  }
  dated.sort((a, b) => a.writtenAtMs - b.writtenAtMs || byNumberedName(a.name, b.name));
  return { outputs: dated, sideFiles: sideFiles.sort(byNumberedName) };
}

/** As long as the digests of buffers, which share the reports and baselines. */
function hexOf(hash: Hash): string {
  return hash.digest('hex').slice(0, 32);
}

/** Which data file holds a box depends on how ranks were scheduled, so only geometry and values count. */
function digestPlotfile({ time, lowCorner, levels }: Plotfile): string {
  const hash = createHash('sha256');
  withReaders((reader) => {
    for (const { sets, ...geometry } of levels) {
      for (const { names, nodal, fabs } of sets) {
        hash.update(JSON.stringify([time, lowCorner, geometry, names, nodal, fabs.map(({ box }) => box)]));
        for (const fab of fabs) {
          for (const variable of names.keys()) {
            for (const part of readableParts(fab.box, fab)) hash.update(reader.read(fab, variable, part).bytes);
          }
        }
      }
    }
  });
  return hexOf(hash);
}

export async function digestFile(name: string, path: string, rules: TextRules): Promise<Output> {
  const output = (format: Output['format'], { hash, ...rest }: Digested): Output => ({
    name,
    path,
    format,
    digest: hexOf(hash),
    ...rest,
    rules,
  });
  const arrays = await ifReadable(() => digestNumpy(path));
  if (arrays) return output('numpy', arrays);
  const text = comparableLines(path, rules)
    ?.map((line) => line.text)
    .join('\n');
  if (text !== undefined) return output('text', { hash: createHash('sha256').update(text), empty: text.trim() === '' });
  const hash = createHash('sha256');
  await hashArray(hash, openRawDump(path, { dtype: 'u8' }));
  return output('bytes', { hash, empty: false });
}

type Digested = Pick<Output, 'empty' | 'untyped'> & { hash: Hash };

async function digestNumpy(path: string): Promise<Digested | undefined> {
  const { arrays } = await openArrays(path);
  if (arrays.get('')?.opaque) return undefined;
  const untyped = [...arrays].flatMap(([name, { opaque }]) => (opaque ? name : []));
  const digested = { hash: createHash('sha256'), empty: true, untyped };
  for (const [name, entry] of [...arrays].sort(([a], [b]) => byNumberedName(a, b))) {
    const array = await entry.open();
    await hashArray(
      digested.hash.update(JSON.stringify([name, array.shape, array.columns, array.fortranOrder])),
      array,
    );
    digested.empty &&= product(array.shape) === 0;
  }
  return digested;
}

async function hashArray(hash: Hash, array: StoredArray): Promise<void> {
  const total = product(array.shape) * array.itemBytes;
  const buffer = Buffer.allocUnsafe(Math.min(total, roundUp(CHUNK_BYTES, array.itemBytes)));
  const padding = paddingOf(array);
  const reader = await array.open();
  try {
    for (let done = 0; done < total; done += buffer.length) {
      const chunk = buffer.subarray(0, total - done);
      await reader.read(chunk);
      for (const offset of padding) for (let at = offset; at < chunk.length; at += array.itemBytes) chunk[at] = 0;
      hash.update(chunk);
    }
  } finally {
    reader.close();
  }
}
