// Keeping a program's writes out of the real working folder, which it can still reach by an absolute path.
import { type BigIntStats, fstatSync, lstatSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { basename, isAbsolute, join, posix } from 'node:path';
import { InputError } from '../../base/errors.js';
import { displayPath, pathWithin } from '../../base/paths.js';
import { accessing } from '../../formats/file-errors.js';
import { isTemporaryFolder, listable } from '../../formats/folders.js';
import { isPlotfile } from '../../formats/plotfile/header.js';
import type { FolderPlan } from './folder-plan.js';
import { type Patterns, pathAndParents } from './patterns.js';
import { stampOf, type Workspace } from './workspace.js';

/** An absolute path as a whole argument, after an option such as `-o` or `file=`, or as a word of a script. */
const PATH_START = /(?<=^|^-\w|[\s=:,;'"<>(])(?:\/|[A-Za-z]:\\)/g;

export class RealFolder {
  /** Of the files that the patterns match, before any run. */
  private readonly stamps: Map<string, string>;
  private breach?: InputError;

  /** `spellings` are the folder's real path, and then any other that the user may have for it. */
  constructor(
    private readonly spellings: readonly string[],
    private readonly plan: FolderPlan,
    private readonly outputs: Patterns,
  ) {
    this.stamps = this.stampOutputs();
  }

  /** The program is started from the copy. Arguments reach it as given, so those that name the folder are refused. */
  commandInCopy([program, ...args]: readonly string[]): string[] {
    for (const argument of args) {
      const inner = [...argument.matchAll(PATH_START)]
        .flatMap(({ index }) => [argument.slice(index).split(/[\s:,;'"<>)]/)[0], argument.slice(index)])
        .map((path) => this.copiedPath(path))
        .find((path) => path !== undefined);
      if (inner === undefined) continue;
      throw new InputError(
        `The argument ${argument} names the real working folder, so the runs could overwrite your files. ` +
          `Give it as a relative path: ${inner || '.'}`,
      );
    }
    const inner = this.copiedPath(program);
    return [inner === undefined ? program : `./${inner}`, ...args];
  }

  /** Throws if outputs changed here, and not only in the run's copy. What the copy still holds is saved first. */
  checkUntouched(workspace: Workspace): void {
    this.breach ??= this.findBreach(workspace);
    if (this.breach) throw this.breach;
  }

  private findBreach(workspace: Workspace): InputError | undefined {
    const now = this.stampOutputs();
    const changed = [...new Set([...this.stamps.keys(), ...now.keys()])].filter(
      (path) => now.get(path) !== this.stamps.get(path),
    );
    if (changed.length === 0) return undefined;
    const copies = new Set(workspace.outdatedCopies());
    const saved = copies.size > 0 && mkdtempSync(join(this.spellings[0], 'detcheck-saved-'));
    if (saved) workspace.saveCopies(copies, saved);
    const lost = changed.filter((path) => this.stamps.has(path) && !copies.has(path));
    const sentences = [
      `${changed[0]} changed in the real working folder during a run.`,
      `Make the program write by relative paths. If something else wrote it, add --outputs '!${changed[0]}'.`,
      saved && `Earlier versions are saved in ${displayPath(saved)}.`,
      lost.length > 0 &&
        `detcheck has no earlier version of ${lost[0]}${lost.length > 1 ? ` or ${lost.length - 1} more` : ''}.`,
    ];
    return new InputError(sentences.filter(Boolean).join(' '));
  }

  /** Undefined for a path outside the folder, and for one that the copy only links to. */
  private copiedPath(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const inner = this.spellings.map((root) => pathWithin(root, path)).find((each) => each !== undefined);
    const leadsOutside = (each: string): boolean => {
      const entry = this.plan.get(each);
      return entry?.kind === 'link' && isAbsolute(entry.target);
    };
    return inner === undefined || pathAndParents(inner).some(leadsOutside) ? undefined : inner;
  }

  private stampOutputs(): Map<string, string> {
    const stamps = new Map<string, string>();
    const ownOutputs = [1, 2].map((descriptor) => fstatSync(descriptor, { bigint: true }));
    const isOwnOutput = ({ dev, ino }: BigIntStats): boolean =>
      ownOutputs.some((own) => own.dev === dev && own.ino === ino);
    const visit = (folder: string): void => {
      for (const real of listable(join(this.spellings[0], folder))) {
        const path = posix.join(folder, basename(real));
        const kind = this.plan.get(path)?.kind;
        const isOutput = this.outputs.matches(path);
        // TMPDIR may lie in the working folder.
        if (kind === 'link' || (kind === 'file' && !isOutput) || (!kind && isTemporaryFolder(real))) continue;
        const status = (kind ? statSync : lstatSync)(real, { bigint: true, throwIfNoEntry: false });
        if (!status || isOwnOutput(status)) continue;
        if (status.isDirectory() && (kind || !isPlotfile(real))) visit(path);
        else if (isOutput) stamps.set(path, stampOf(status));
      }
    };
    visit('');
    return stamps;
  }
}

/** The folder's real path, and those by which the user reached it. */
export function spellingsOf(cwd: string): string[] {
  const real = accessing('read', cwd, () => realpathSync(cwd));
  const { PWD = real } = process.env;
  const isSame = statSync(PWD, { throwIfNoEntry: false }) && realpathSync(PWD) === real;
  return [real, cwd, ...(isSame ? [PWD] : [])];
}
