// A private copy of the working folder, which is restored before each run and then yields the files that the run wrote.
import {
  type BigIntStats,
  constants,
  copyFileSync,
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
import { makeFolder } from '../../formats/folders.js';
import type { FolderPlan, PlanEntry } from './folder-plan.js';
import type { Patterns } from './patterns.js';

export interface WrittenFile {
  path: string;
  size: number;
  writtenAtMs: number;
}

/** Survives a rename, but not a write. */
function identityOf(status: BigIntStats): string {
  return status.isDirectory() ? 'folder' : `${status.ino}:${status.mtimeNs}:${status.size}:${status.mode}`;
}

export class Workspace {
  /** The same in every run, since programs print and record it. */
  readonly folder: string;
  private readonly identities = new Map<string, string>();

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
  collect(outputs: Patterns, destination: string): WrittenFile[] {
    const untouched = new Set(this.identities.values());
    const written: WrittenFile[] = [];
    this.walk('', (path, status) => {
      if (status.isFile() && !untouched.has(identityOf(status)) && outputs.matches(path)) {
        written.push({ path, size: Number(status.size), writtenAtMs: Number(status.mtimeNs) / 1e6 });
        makeFolder(dirname(join(destination, path)));
        renameSync(join(this.folder, path), join(destination, path));
      }
      return true;
    });
    return written;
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
        const { atime, mtime } = statSync(entry.source);
        copyFileSync(entry.source, copy, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        utimesSync(copy, atime, mtime);
      }
      this.identities.set(path, identityOf(lstatSync(copy, { bigint: true })));
    });
  }
}

/** On shared machines, the folders above a user's own often cannot be listed. */
function listable(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
