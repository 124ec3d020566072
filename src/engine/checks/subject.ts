// A kernel under check: its program, and each instrumented form of it, compiled when first needed and then kept.
import { LRUCache } from 'lru-cache';
import { getOrCreate } from '../../base/collections.js';
import type { Launch } from '../../base/launch.js';
import { type Site, type Span, siteOf } from '../../base/source.js';
import { product } from '../../numeric/field.js';
import { programOf } from '../../wgsl/shader.js';
import { type Expression, type Program, walk } from '../../wgsl/tree.js';
import { F32, leafOf } from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import { compileKernel } from '../kernel.js';
import type { Kernel, KernelOptions } from '../types.js';
import { BoundsLog } from './bounds-log.js';
import { type Census, isExchange, takeCensus } from './census.js';
import { Coverage } from './coverage.js';
import { Replay } from './replay.js';
import { Shadow } from './shadow.js';

const KEPT_SUBJECTS = 256;
/** By code, then by the rest of what makes a kernel, so that a look-up builds no key as long as the shader. */
const subjects = new LRUCache<string, LRUCache<string, Subject>>({ max: KEPT_SUBJECTS });

export function subjectOf(launch: Launch): Subject {
  const { code, file, entryPoint, constants } = launch;
  const ofCode = getOrCreate(subjects, code, () => new LRUCache<string, Subject>({ max: KEPT_SUBJECTS }));
  return getOrCreate(ofCode, JSON.stringify([file, entryPoint, constants]), () => new Subject(programOf(launch)));
}

function castsFloat(node: Expression): boolean {
  const isBitcast = node.kind === 'operation' && node.name === 'bitcast';
  return isBitcast && [node, ...node.args].some(({ type }) => leafOf(type) === F32);
}

export class Subject {
  readonly program: Program;
  readonly workgroupSize: number;
  readonly census: Census;
  readonly coverage: Coverage;
  readonly shadow: Shadow;
  readonly replay: Replay;
  readonly bounds = new BoundsLog();
  /** Every expression that the entry point can reach. */
  readonly expressions: Expression[] = [];
  /** Whether it builds float atomics from exchanges, so that its integers may be the bits of floats. */
  readonly exchangesFloats: boolean;
  private readonly kernels = new Map<string, Kernel>();
  private readonly lineStarts: number[];

  constructor(program: Program) {
    this.program = program;
    this.workgroupSize = product(program.workgroupSize);
    this.lineStarts = [...program.code.matchAll(/\r\n|\r|\n/g)].map((end) => end.index + end[0].length);
    this.census = takeCensus(program);
    this.coverage = new Coverage(program, this.lineOf);
    this.shadow = new Shadow(this.census, this.workgroupSize);
    this.replay = new Replay(this.census, this.lineOf);
    for (const { body } of program.functions) walk(body, (node) => 'type' in node && this.expressions.push(node));
    this.exchangesFloats = this.census.sites.some(isExchange) && this.expressions.some(castsFloat);
  }

  readonly lineOf = ({ start }: Span): number => {
    let [low, high] = [0, this.lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.lineStarts[middle] <= start) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };

  readonly siteOf = (span: Span): Site => siteOf(this.program.file, this.program.code, span);

  /** With shadow memory, the log of bounds and the coverage counters. */
  checked(subgroupSize: number): Kernel {
    const { shadow, bounds, coverage } = this;
    return this.variant('checked', subgroupSize, () => {
      const parts = [shadow.hooks(), bounds.hooks(), coverage.hooks(this.workgroupSize)];
      const host = { shadow, bounds, hits: coverage.hits };
      const sweepStart = (): Code => parts.map((part) => part.sweepStart?.() ?? '').join('\n');
      return { hooks: Object.assign({}, ...parts, { host, sweepStart }) };
    });
  }

  plain(subgroupSize: number): Kernel {
    return this.variant('plain', subgroupSize, () => ({}));
  }

  /**
   * The kernel with other options, kept under `name`. Unless they say otherwise it drops stores that are out of bounds,
   * so that those are reported as the cause, and not as the races that clamping would make.
   */
  variant(name: string, subgroupSize: number, options: () => KernelOptions): Kernel {
    return getOrCreate(this.kernels, `${subgroupSize} ${name}`, () =>
      compileKernel(this.program, { subgroupSize, outOfBounds: 'zero', ...options() }),
    );
  }
}
