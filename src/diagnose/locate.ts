// Turning a place in a shader's string into a place in a file: one that the program read, or a saved copy.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { displayPath } from '../base/paths.js';
import type { Site } from '../base/source.js';
import { IGNORE_MARK } from '../base/verdict.js';
import { PACKAGE_ROOT } from '../base/version.js';
import { accessing } from '../formats/file-errors.js';
import { makeFolder } from '../formats/folders.js';
import { readText } from '../formats/text-file.js';
import { KERNEL_FILES } from '../reduce/kernels.js';
import type { KernelSource } from '../trace/types.js';

const SAVED_SHADERS = '.detcheck/shaders';
const IGNORE_COMMENT = new RegExp(`//\\s*(?=${IGNORE_MARK})`);

/** A file whose whole text stands in a shader. */
interface Piece {
  file: string;
  /** The shader's line on which the text starts, and the empty lines that precede it in the file. */
  startLine: number;
  blankLines: number;
  lineCount: number;
}

export class Locator {
  private readonly texts = new Map(
    Object.entries(KERNEL_FILES).map(([path, text]) => [join(PACKAGE_ROOT, path), text]),
  );
  private readonly shaders = new Map<string, { code: string; pieces?: Piece[] }>();
  private readonly saved = new Map<string, string>();

  addFiles(paths: readonly string[]): void {
    for (const path of paths) {
      try {
        if (!this.texts.has(path)) this.texts.set(path, readText(path));
      } catch {
        // The program may have tried a path that does not exist, or removed the file since.
      }
    }
  }

  addKernel({ file, code }: KernelSource): void {
    if (!this.shaders.has(file)) this.shaders.set(file, { code });
  }

  /** Saves the shader if the place lies in no file, so that the line can be looked up. */
  site(site: Site): Site {
    const inFile = this.inFile(site.file, site.line);
    return { ...site, ...(inFile ?? { file: this.save(site.file) }) };
  }

  /** Undefined if the line comes from no file. */
  inFile(shaderName: string, line: number): { file: string; line: number } | undefined {
    const piece = this.piecesIn(shaderName).find(
      ({ startLine, lineCount }) => line >= startLine && line < startLine + lineCount,
    );
    return piece && { file: displayPath(piece.file), line: line - piece.startLine + piece.blankLines + 1 };
  }

  /** Whether the file, as `inFile` names it, is one of detcheck's own kernels. */
  isOwn(file: string): boolean {
    return Object.keys(KERNEL_FILES).some((path) => join(PACKAGE_ROOT, path) === resolve(file));
  }

  /** The `detcheck-ignore` comments of every shader. Files are searched too, since programs often strip comments. */
  ignoreComments(): Site[] {
    const shaders = [...this.shaders];
    const inFiles = [...this.texts].flatMap(([path, text]) => {
      const comments = ignoreCommentsIn(displayPath(path), text);
      const isUsed = ([name]: [string, unknown]): boolean => this.piecesIn(name).some(({ file }) => file === path);
      return comments.length > 0 && shaders.some(isUsed) ? comments : [];
    });
    // Comments above a file's first line of code, or below its last, lie outside its piece.
    const filed = new Set(inFiles.map(({ text }) => text));
    const inStrings = shaders.flatMap(([name, { code }]) =>
      ignoreCommentsIn(name, code).filter(({ line, text }) => !this.inFile(name, line) && !filed.has(text)),
    );
    return [...inFiles, ...inStrings.map((site) => this.site(site))];
  }

  /** The text of each file in which these located sites lie. */
  sourcesOf(sites: readonly Site[]): Record<string, string> {
    const textOf = (path: string): string => this.saved.get(path) ?? this.texts.get(path) ?? '';
    const files = new Set(sites.map(({ file }) => file));
    return Object.fromEntries([...files].map((file) => [file, textOf(resolve(file)).replace(/\r\n?/g, '\n')]));
  }

  private piecesIn(shaderName: string): Piece[] {
    const shader = this.shaders.get(shaderName);
    if (!shader) return [];
    shader.pieces ??= this.piecesOf(shader.code);
    return shader.pieces;
  }

  /** The longest come first, since one file may hold another's whole text. */
  private piecesOf(code: string): Piece[] {
    const whole = bare(code);
    const lineCount = (text: string): number => text.split('\n').length;
    return [...this.texts]
      .flatMap(([file, original]) => {
        const text = bare(original);
        const body = text.trim();
        const start = body === '' ? -1 : whole.indexOf(body);
        if (start < 0) return [];
        const blankLines = lineCount(text.slice(0, text.indexOf(body))) - 1;
        return [{ file, startLine: lineCount(whole.slice(0, start)), blankLines, lineCount: lineCount(body) }];
      })
      .sort((a, b) => b.lineCount - a.lineCount);
  }

  private save(shaderName: string): string {
    const path = resolve(SAVED_SHADERS, shaderName.replace(/[^\w.-]+/g, '_').slice(-100));
    const code = this.shaders.get(shaderName)?.code ?? '';
    this.saved.set(path, code);
    accessing('write', path, () => {
      makeFolder(SAVED_SHADERS);
      writeFileSync(join(SAVED_SHADERS, '.gitignore'), '*\n');
      writeFileSync(path, code);
    });
    return displayPath(path);
  }
}

/** Each site starts at the mark. */
function ignoreCommentsIn(file: string, code: string): Site[] {
  if (!code.includes(IGNORE_MARK)) return [];
  return code.split(/\r\n|\r|\n/).flatMap((text, index) => {
    const match = IGNORE_COMMENT.exec(text);
    // One that is itself commented out, or only mentioned, does not count.
    if (!match || match.index !== text.indexOf('//')) return [];
    return { file, line: index + 1, column: match.index + match[0].length + 1, length: IGNORE_MARK.length, text };
  });
}

/** Programs often strip comments on the way. Every line stays where it was. */
function bare(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => line.split('//')[0].trim())
    .join('\n');
}
