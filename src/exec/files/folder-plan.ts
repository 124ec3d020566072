// What a run's private copy of the working folder holds. The user's own folder is only ever read.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.js';
import { pathWithin } from '../../base/paths.js';
import { accessing } from '../../formats/file-errors.js';
import { isPlotfile } from '../../formats/plotfile/header.js';
import { type Patterns, pathAndParents } from './patterns.js';

const MAX_COPIED_BYTES = 4 * 2 ** 30;
const EXECUTABLE = 0o111;
const MAX_ENTRIES = 100_000;

export type PlanEntry = { kind: 'folder' } | { kind: 'file'; source: string } | { kind: 'link'; target: string };

/** By relative path, with each folder before what it holds. */
export type FolderPlan = Map<string, PlanEntry>;

function holdsPackages(folder: string): boolean {
  return (
    ['.git', 'node_modules'].includes(basename(folder)) ||
    ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(folder, mark)))
  );
}

/** `shared` names large inputs, which are linked instead of copied. */
export function planFolder(root: string, outputs: Patterns, shared: Patterns): FolderPlan {
  const plan: FolderPlan = new Map();
  let copiedBytes = 0;

  const entryFor = (path: string): PlanEntry | undefined => {
    const source = join(root, path);
    const isOutput = outputs.matches(path);
    const isLink = lstatSync(source).isSymbolicLink();
    const status = existsSync(source) ? statSync(source) : undefined;

    const mayBeWritten = isOutput || (status?.isDirectory() && outputs.leadsThrough(path));
    // Writing through a link that leads outside would reach the original, so one that leads to data is followed.
    const holdsData = status?.isDirectory() || (status?.isFile() && !(status.mode & EXECUTABLE));
    const isOutsideData = isLink && holdsData && pathWithin(root, realpathSync(source)) === undefined;
    if (isLink && ((!mayBeWritten && !isOutsideData) || leadsBack(root, path)))
      return { kind: 'link', target: linkTarget(root, path) };
    if (!status) return undefined;
    if (!mayBeWritten && shared.matches(path)) return { kind: 'link', target: source };
    if (status.isDirectory()) {
      if (holdsPackages(source) && !outputs.leadsThrough(path)) return { kind: 'link', target: source };
      // Results of earlier runs are large, and AMReX would rename them to make room.
      return isOutput && isPlotfile(source) ? undefined : { kind: 'folder' };
    }
    if (!status.isFile()) return { kind: 'link', target: source };
    copiedBytes += status.size;
    return { kind: 'file', source };
  };

  const addFolder = (folder: string): void => {
    for (const name of accessing('read', join(root, folder), () => readdirSync(join(root, folder)))) {
      const path = posix.join(folder, name);
      const entry = accessing('read', join(root, path), () => entryFor(path));
      if (entry) plan.set(path, entry);
      if (copiedBytes > MAX_COPIED_BYTES || plan.size > MAX_ENTRIES) {
        throw new InputError(
          `Each run gets a copy of the working folder, which is over the limit of 4 GiB or 100,000 files (reached at ${path}). ` +
            'Run from a smaller folder, or name the inputs that are only read with --share.',
        );
      }
      if (entry?.kind === 'folder') addFolder(path);
    }
  };
  addFolder('');
  return plan;
}

/** Following a link to a folder that it lies in would never end. */
function leadsBack(root: string, link: string): boolean {
  if (!existsSync(join(root, link))) return false;
  const target = realpathSync(join(root, link));
  const around = ['', ...pathAndParents(link).slice(0, -1)];
  return around.some((folder) => pathWithin(target, realpathSync(join(root, folder))) !== undefined);
}

/** A link into the working folder must lead into the copy. */
function linkTarget(root: string, path: string): string {
  const link = join(root, path);
  const target = existsSync(link) ? realpathSync(link) : resolve(dirname(link), readlinkSync(link));
  return pathWithin(root, target) === undefined ? target : relative(dirname(link), target) || '.';
}
