// Writes a kernel as JavaScript: for the start and for each pause, a plain loop over the invocations that are there.
// Only the registers that are live across a pause are saved, each in a table with a word for each invocation.
import { controlCode, OUTSIDE, SCATTERED } from '../control.js';
import { type Code, HOST, LANE, SLOT, WORKGROUP } from '../hooks.js';
import type { Context } from '../lower/context.js';
import { STATE } from '../lower/places.js';
import { addAll, forEachStep, type Pause, pausesIn, type Register, registersIn, type Step } from '../steps.js';
import { continuations, upToPauses } from './continuation.js';
import { liveRegisters } from './liveness.js';

export interface KernelSource {
  /** The body of a function of `environment`, `imports` and the host, which returns `GeneratedCode`. */
  source: Code;
  /** By position; the first is `undefined`. */
  pauses: (Pause | undefined)[];
  /** The word of the state at which the table of positions starts. */
  positionTable: number;
}

const OPENING = `const ${WORKGROUP}=${controlCode('workgroup')},${SLOT}=${controlCode('slot')};`;
const LITERAL = /^\d+$/;

export function writeKernel(context: Context, steps: Step[]): KernelSource {
  const { builder, hooks } = context;
  const writer = new SweepWriter(context, steps);
  const sweeps = [...continuations(steps)].map(([pause, rest]) => writer.write(pause, rest()));
  const start = hooks.workgroupStart ? `workgroupStart(){${OPENING}${hooks.workgroupStart()}\n},` : '';
  const source = `'use strict';
const {control,order,resources,refuel,failsSpuriously,${STATE.ints}}=environment;
const ${STATE.floats}=new Float32Array(${STATE.ints}.buffer),${STATE.halves}=new Uint16Array(${STATE.ints}.buffer);
const stateDoubles=new Float64Array(${STATE.ints}.buffer,0,${STATE.ints}.length>>1);
const castInts=new Int32Array(new ArrayBuffer(4)),castFloats=new Float32Array(castInts.buffer);
const {fround,imul,abs,floor,sqrt,min,max}=Math;
const [${[...builder.imports.values()]}]=imports,${HOST}=host;
${hooks.declarations?.() ?? ''}
return {${start}sweeps:[\n${sweeps.join(',\n')}]};`;
  return { source, pauses: [...writer.positions.keys()], positionTable: writer.positionTable };
}

class SweepWriter {
  readonly positions: Map<Pause | undefined, number>;
  readonly positionTable: number;
  private readonly context: Context;
  private readonly live: Map<Pause | undefined, Set<Register>>;
  /** The literal that a register always holds, if any: most often the bits of the default NaN. */
  private readonly constants = new Map<Register, Code | undefined>();
  private readonly tables = new Map<Register, number>();
  private readonly canScatter: boolean;

  constructor(context: Context, steps: Step[]) {
    const { builder, invocations, own, lane } = context;
    const pauses = pausesIn(steps);
    this.context = context;
    this.positions = new Map([undefined, ...pauses].map((pause, position) => [pause, position]));
    this.live = pauses.length > 0 ? liveRegisters(steps) : new Map();
    const saved = new Set([...this.live.values()].flatMap((registers) => [...registers]));
    forEachStep(steps, (step) => {
      if (step.kind !== 'set' || !saved.has(step.target)) return;
      const { target, code } = step;
      const isConstant = this.constants.has(target) ? this.constants.get(target) === code : LITERAL.test(code);
      this.constants.set(target, isConstant ? code : undefined);
    });
    this.canScatter = pauses.some(({ kind }) => kind !== 'barrier');
    this.positionTable = builder.reserveState(invocations);
    // With no pause, each invocation ends before the next starts, so they can all use the same memory.
    const ownWords = builder.peakOwnBytes / 4;
    const firstWord = builder.reserveState(ownWords * (pauses.length > 0 ? invocations : 1));
    builder.derived.set(own, pauses.length > 0 ? `${firstWord}+${lane}*${ownWords}|0` : `${firstWord}`);
  }

  write(from: Pause | undefined, continuation: Step[]): Code {
    const { hooks } = this.context;
    const steps = upToPauses(continuation, () => true);
    const assigned = new Set<Register>();
    const used = new Set<Register>();
    forEachStep(steps, (step) => {
      if (step.kind === 'set') assigned.add(step.target);
      if ('uses' in step) addAll(used, step.uses);
    });
    const body = this.print(steps, (pause) => {
      const changed = this.liveAfter(pause).filter(
        (register) => assigned.has(register) && !this.constants.get(register),
      );
      for (const register of changed) used.add(register);
      return changed.map((register) => this.save(register)).join('');
    });
    const restored = this.liveAfter(from).filter((register) => used.has(register));
    const locals = [...new Set([...assigned, ...restored])];
    const derived = this.derive(used);
    return `function sweep${this.positions.get(from)}(from,to,resumes){${OPENING}
${from?.kind === 'barrier' && hooks.barrier ? `if(!resumes){${hooks.barrier(from)}\n}` : ''}
${hooks.sweepStart?.() ?? ''}
${derived.u}let fuel=${controlCode('fuel')},someStop=0,everyStop=-1;
invocations:for(let turn=from|0,end=to|0;turn<end;turn=turn+1|0){const ${LANE}=order[turn];
${hooks.invocation?.() ?? ''}
${derived.l}${locals.length > 0 ? `var ${locals};` : ''}
${restored.map((register) => `${register}=${from ? this.restore(register) : 0};`).join('')}
${body}}
${controlCode('fuel')}=fuel;
${hooks.sweepEnd?.() ?? ''}
return someStop===everyStop?someStop:${SCATTERED};}`;
  }

  private print(steps: Step[], saveFor: (pause: Pause) => Code): Code {
    let text = '';
    for (const step of steps) {
      if (step.kind === 'set') text += `${step.target}=${step.code};\n`;
      else if (step.kind === 'effect') text += `${step.code}\n`;
      else if (step.kind === 'exit') text += `break label${step.label};\n`;
      else if (step.kind === 'end') text += this.stop(OUTSIDE);
      else if (step.kind === 'pause') text += saveFor(step.pause) + this.stop(this.positions.get(step.pause) as number);
      else if (step.kind === 'block') text += `label${step.label}:{\n${this.print(step.body, saveFor)}}\n`;
      else if (step.kind === 'loop') text += `for(;;){\n${this.print(step.body, saveFor)}}\n`;
      else {
        text += `if(${step.code}){\n${this.print(step.body, saveFor)}}\n`;
        if (step.otherwise.length > 0) text += `else{\n${this.print(step.otherwise, saveFor)}}\n`;
      }
    }
    return text;
  }

  /** All stops are at one position exactly if the bits set in some are set in every one. */
  private stop(position: number): Code {
    const note = this.canScatter ? `${STATE.ints}[${this.positionTable}+${LANE}]=${position};` : '';
    return `${note}someStop|=${position};everyStop&=${position};continue invocations;\n`;
  }

  private liveAfter(pause: Pause | undefined): Register[] {
    return [...(this.live.get(pause) ?? [])];
  }

  private entry(register: Register): Code {
    const { builder, invocations } = this.context;
    const isDouble = register[1] === 'd';
    if (!this.tables.has(register)) {
      const start = isDouble
        ? Math.ceil(builder.reserveState(2 * invocations + 1) / 2)
        : builder.reserveState(invocations);
      this.tables.set(register, start);
    }
    const view = isDouble ? 'stateDoubles' : register[1] === 'f' ? STATE.floats : STATE.ints;
    return `${view}[${this.tables.get(register)}+${LANE}]`;
  }

  private save(register: Register): Code {
    return `${this.entry(register)}=${register}${register[1] === 'b' ? '?1:0' : ''};`;
  }

  private restore(register: Register): Code {
    return this.constants.get(register) ?? `${this.entry(register)}${register[1] === 'b' ? '!==0' : ''}`;
  }

  /** The declarations of the derived registers among `used`, for the sweep and for each invocation. */
  private derive(used: Set<Register>): { u: Code; l: Code } {
    const { derived } = this.context.builder;
    const needed = new Set([...used].filter((register) => derived.has(register)));
    for (const register of needed) for (const source of registersIn(derived.get(register) as Code)) needed.add(source);
    const declarations = { u: '', l: '' };
    for (const register of [...needed].sort((a, b) => Number(a.slice(2)) - Number(b.slice(2)))) {
      declarations[register[1] as 'u' | 'l'] += `const ${register}=${derived.get(register)};\n`;
    }
    return declarations;
  }
}
