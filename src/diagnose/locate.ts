// Turning a place in a shader's string into a place in a file: one that the program read, or a saved copy.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { displayPath } from '../base/paths.js';
import type { Site } from '../base/source.js';
import { PACKAGE_ROOT } from '../base/version.js';
import { accessing } from '../formats/file-errors.js';
import { readText } from '../formats/text-file.js';
import { KERNEL_FILES } from '../reduce/kernels.js';
import type { KernelSource } from '../trace/types.js';

const SAVED_SHADERS = '.detcheck/shaders';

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
    const shader = this.shaders.get(shaderName);
    if (!shader) return undefined;
    shader.pieces ??= this.piecesOf(shader.code);
    const piece = shader.pieces.find(({ startLine, lineCount }) => line >= startLine && line < startLine + lineCount);
    return piece && { file: displayPath(piece.file), line: line - piece.startLine + piece.blankLines + 1 };
  }

  /** Whether the file, as `inFile` names it, is one of detcheck's own kernels. */
  isOwn(file: string): boolean {
    return Object.keys(KERNEL_FILES).some((path) => join(PACKAGE_ROOT, path) === resolve(file));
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
    accessing('write', path, () => {
      mkdirSync(SAVED_SHADERS, { recursive: true });
      writeFileSync(join(SAVED_SHADERS, '.gitignore'), '*\n');
      writeFileSync(path, this.shaders.get(shaderName)?.code ?? '');
    });
    return displayPath(path);
  }
}

/** Programs often strip comments on the way. Every line stays where it was. */
function bare(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => line.split('//')[0].trim())
    .join('\n');
}
