// What a run's private copy of the working folder holds. The user's own folder is only ever read.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { InputError } from '../../base/errors.js';
import { pathWithin } from '../../base/paths.js';
import { accessing } from '../../formats/file-errors.js';
import { isPlotfile } from '../../formats/plotfile/header.js';
import type { Patterns } from './patterns.js';

const MAX_COPIED_BYTES = 4 * 2 ** 30;
const EXECUTABLE = 0o111;
const MAX_ENTRIES = 100_000;

/** A link's target is absolute if it lies outside the copy. */
export type PlanEntry = { kind: 'folder' } | { kind: 'file'; source: string } | { kind: 'link'; target: string };

/** By relative path, with each folder before what it holds. */
export type FolderPlan = Map<string, PlanEntry>;

/** `shared` names large inputs, which are linked instead of copied. */
export function planFolder(root: string, outputs: Patterns, shared: Patterns): FolderPlan {
  const planner = new Planner(root, outputs, shared);
  planner.addFolder('', [root]);
  return planner.plan;
}

function holdsPackages(path: string, real: string): boolean {
  return (
    ['.git', 'node_modules'].includes(basename(path)) ||
    ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(real, mark)))
  );
}

/** Writing through a link that leads outside would reach the original, so the data that it leads to is copied too. */
class Planner {
  readonly plan: FolderPlan = new Map();
  /** Where the copy holds the working folder and the targets of such links, by their real paths. */
  private readonly homes = new Map<string, string>();
  private copiedBytes = 0;

  constructor(
    private readonly root: string,
    private readonly outputs: Patterns,
    private readonly shared: Patterns,
  ) {
    this.homes.set(root, '');
  }

  /** `around` are the real paths of the folder and of those that lead to it, innermost first. */
  addFolder(folder: string, around: readonly string[]): void {
    const shown = (path: string): string => join(this.root, path);
    for (const name of accessing('read', shown(folder), () => readdirSync(around[0]))) {
      const path = posix.join(folder, name);
      const source = join(around[0], name);
      const entry = accessing('read', shown(path), () => this.entryFor(path, source, around));
      if (entry) this.plan.set(path, entry);
      if (this.copiedBytes > MAX_COPIED_BYTES || this.plan.size > MAX_ENTRIES) {
        throw new InputError(
          `Each run gets a copy of the working folder, which is over the limit of 4 GiB or 100,000 files (reached at ${path}). ` +
            'Run from a smaller folder, or name the inputs that are only read with --share.',
        );
      }
      if (entry?.kind === 'folder') this.addFolder(path, [realpathSync(source), ...around]);
    }
  }

  private entryFor(path: string, source: string, around: readonly string[]): PlanEntry | undefined {
    const { outputs } = this;
    const isLink = lstatSync(source).isSymbolicLink();
    const status = existsSync(source) ? statSync(source) : undefined;
    const real = status ? (isLink ? realpathSync(source) : source) : resolve(dirname(source), readlinkSync(source));
    const isOutput = outputs.matches(path);
    const mayBeWritten = isOutput || (status?.isDirectory() && outputs.leadsThrough(path));
    const leadsBack = isLink && around.some((folder) => pathWithin(real, folder) !== undefined);

    // Two names for one thing stay so, unless the outputs are known only by this name.
    const home = isLink ? this.homeOf(real) : this.homes.get(real);
    if (home !== undefined && (!mayBeWritten || outputs.matches(home) || leadsBack || around.includes(real))) {
      return { kind: 'link', target: posix.relative(`/${posix.dirname(path)}`, `/${home}`) || '.' };
    }
    const outside: PlanEntry = { kind: 'link', target: real };
    if (!status) return mayBeWritten ? undefined : outside;
    if (!status.isFile() && !status.isDirectory()) return outside;
    // A program from elsewhere finds its libraries by its real path.
    const isOutsideProgram = status.isFile() && status.mode & EXECUTABLE && pathWithin(this.root, real) === undefined;
    if (!mayBeWritten && (isOutsideProgram || leadsBack || this.shared.matches(path))) return outside;
    if (status.isDirectory() && holdsPackages(path, real) && !outputs.leadsThrough(path)) return outside;
    // Results of earlier runs are large, and AMReX would rename them to make room.
    if (status.isDirectory() && isOutput && isPlotfile(real)) return undefined;

    if (isLink && home === undefined) this.homes.set(real, path);
    if (status.isDirectory()) return { kind: 'folder' };
    this.copiedBytes += status.size;
    return { kind: 'file', source: real };
  }

  /** Where the copy holds this real path, if anywhere. */
  private homeOf(real: string): string | undefined {
    for (let folder = real; ; folder = dirname(folder)) {
      const home = this.homes.get(folder);
      if (home !== undefined) return posix.join(home, pathWithin(folder, real) ?? '');
      if (folder === dirname(folder)) return undefined;
    }
  }
}
