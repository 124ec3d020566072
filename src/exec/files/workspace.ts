// A private copy of the working folder, which is restored before each run and then yields the files that the run wrote.
import {
  type BigIntStats,
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, join, parse, posix, relative } from 'node:path';
import { accessing } from '../../formats/file-errors.js';
import { listable, makeFolder } from '../../formats/folders.js';
import type { FolderPlan, PlanEntry } from './folder-plan.js';
import type { Patterns } from './patterns.js';

export interface WrittenFile {
  path: string;
  size: number;
  writtenAtMs: number;
}

export interface Collected {
  files: WrittenFile[];
  /** New links that lead to no file. */
  otherLinks: string[];
}

/** Survives a rename, but not a write. */
export function stampOf(status: BigIntStats): string {
  return `${status.ino}:${status.mtimeNs}:${status.size}:${status.mode}`;
}

function identityOf(status: BigIntStats): string {
  return status.isDirectory() ? 'folder' : stampOf(status);
}

export class Workspace {
  /** The same in every run, since programs print and record it. */
  readonly folder: string;
  private readonly identities = new Map<string, string>();
  private readonly originals = new Map<string, string>();

  /** The folders above `original` are imitated with links, so that `../build/sim` is still found. */
  constructor(
    scratch: string,
    original: string,
    private readonly plan: FolderPlan,
  ) {
    const imitationOf = (path: string): string => join(scratch, relative(parse(original).root, path));
    this.folder = imitationOf(original);
    accessing('write', this.folder, () => {
      makeFolder(this.folder);
      for (let child = original; child !== dirname(child); child = dirname(child)) {
        for (const sibling of listable(dirname(child))) {
          if (sibling !== child) symlinkSync(sibling, imitationOf(sibling));
        }
      }
    });
  }

  restore(): void {
    const intact = new Set<string>();
    this.walk('', (path, status) => {
      if (this.identities.get(path) === identityOf(status)) intact.add(path);
      else rmSync(join(this.folder, path), { recursive: true });
      return intact.has(path);
    });
    for (const [path, entry] of this.plan) if (!intact.has(path)) this.create(path, entry);
  }

  /** Moves the outputs that the run wrote to `destination`. A file that was there before counts only if it changed. */
  collect(outputs: Patterns, destination: string): Collected {
    const untouched = new Set(this.identities.values());
    const [links, plain]: string[][] = [[], []];
    this.walk('', (path, status) => {
      if (untouched.has(identityOf(status)) || !outputs.matches(path)) return true;
      if (status.isSymbolicLink()) links.push(path);
      else if (status.isFile()) plain.push(path);
      return true;
    });
    const collected: Collected = { files: [], otherLinks: [] };
    const take = (path: string, transfer: (source: string, target: string) => void): void => {
      const status = statSync(join(this.folder, path), { bigint: true, throwIfNoEntry: false });
      if (status?.isFile()) {
        collected.files.push({ path, size: Number(status.size), writtenAtMs: Number(status.mtimeNs) / 1e6 });
        makeFolder(dirname(join(destination, path)));
        transfer(join(this.folder, path), join(destination, path));
      } else collected.otherLinks.push(path);
    };
    // Links come first, while their files are still in place.
    for (const path of links) accessing('copy', path, () => take(path, copyFileSync));
    for (const path of plain) accessing('copy', path, () => take(path, renameSync));
    return collected;
  }

  /** The files whose originals have changed or gone since they were copied, and which the run left alone. */
  outdatedCopies(): string[] {
    return [...this.plan].flatMap(([path, entry]) => {
      if (entry.kind !== 'file') return [];
      const [copy, original] = [join(this.folder, path), entry.source].map((file) =>
        existsSync(file) ? stampOf(lstatSync(file, { bigint: true })) : undefined,
      );
      return copy === this.identities.get(path) && original !== this.originals.get(path) ? path : [];
    });
  }

  saveCopies(paths: Iterable<string>, destination: string): void {
    for (const path of paths) cpSync(join(this.folder, path), join(destination, path), { preserveTimestamps: true });
  }

  /** Follows no link, and enters a folder only if `visit` returns true. */
  private walk(folder: string, visit: (path: string, status: BigIntStats) => boolean): void {
    accessing('write', join(this.folder, folder), () => {
      for (const name of readdirSync(join(this.folder, folder))) {
        const path = posix.join(folder, name);
        const status = lstatSync(join(this.folder, path), { bigint: true });
        if (visit(path, status) && status.isDirectory()) this.walk(path, visit);
      }
    });
  }

  private create(path: string, entry: PlanEntry): void {
    const copy = join(this.folder, path);
    accessing('copy', path, () => {
      if (entry.kind === 'folder') mkdirSync(copy);
      else if (entry.kind === 'link') symlinkSync(entry.target, copy);
      else {
        const original = statSync(entry.source, { bigint: true });
        this.originals.set(path, stampOf(original));
        copyFileSync(entry.source, copy, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        utimesSync(copy, original.atime, original.mtime);
      }
      this.identities.set(path, identityOf(lstatSync(copy, { bigint: true })));
    });
  }
}
