// Lowers statements to steps, and inlines functions.
import { unreachable } from '../../base/errors.js';
import {
  type Assignment,
  type Block,
  childrenOf,
  type Expression,
  type FunctionDeclaration,
  type Loop,
  type Statement,
  type StatementOf,
  type Variable,
} from '../../wgsl/tree.js';
import { type VectorType, vectorOf } from '../../wgsl/types.js';
import { pausesIn, type Step } from '../steps.js';
import { allocate, clear, load, loadScalars, store } from './access.js';
import type { Context, Value } from './context.js';
import { evaluate, evaluateInto, placeOf, scalarOf, scalarsOf } from './expressions.js';
import { holdsArray } from './places.js';
import { numberCode } from './scalars.js';
import { watchIfItMayWait } from './waits.js';

/** Where each kind of jump goes. */
interface Jumps {
  break?: number;
  continue?: number;
  return(value: Expression | undefined): void;
}

export function lowerEntryPoint(context: Context): void {
  lowerBlock(context, context.program.entryPoint.body, { return: () => context.builder.add({ kind: 'end' }) });
}

export function inlineCall(context: Context, callee: FunctionDeclaration, args: Value[]): Value {
  const { builder } = context;
  const { body, returnType, span } = callee;
  for (const [index, parameter] of callee.parameters.entries()) context.meanings.set(parameter, args[index]);
  const returnsEarly = body.statements.some((one, index, all) =>
    one.kind === 'return' ? index < all.length - 1 : holdsReturn(one),
  );

  let result: Value = [];
  const place = returnsEarly || holdsArray(returnType) ? allocate(context, returnType) : undefined;
  builder.block((done) =>
    lowerBlock(context, body, {
      return(value) {
        if (value && place) evaluateInto(context, place, value);
        else if (value) result = evaluate(context, value);
        if (returnsEarly) builder.exit(done);
      },
    }),
  );
  return place ? load(context, place, span, true) : result;
}

const HOLDS_STATEMENTS = new Set(['block', 'if', 'switch', 'loop']);

function holdsReturn(node: Statement | Expression): boolean {
  return node.kind === 'return' || (HOLDS_STATEMENTS.has(node.kind) && childrenOf(node).some(holdsReturn));
}

/** For function and private variables. */
export function declareVariable(context: Context, variable: Variable): void {
  const place = allocate(context, variable.type, variable);
  if (variable.initializer) evaluateInto(context, place, variable.initializer);
  else clear(context, place, variable.span);
  context.meanings.set(variable, place);
}

function lowerBlock(context: Context, block: Block, jumps: Jumps): void {
  const { ownBytes } = context.builder;
  lowerContents(context, block, jumps);
  context.builder.ownBytes = ownBytes;
}

/** Leaves the block's variables in scope. */
function lowerContents(context: Context, block: Block, jumps: Jumps): void {
  context.builder.hook(context.hooks.block?.(block));
  for (const statement of block.statements) lowerStatement(context, statement, jumps);
}

function lowerStatement(context: Context, statement: Statement, jumps: Jumps): void {
  const { builder, hooks } = context;
  if (statement.kind !== 'block') builder.hook(hooks.statement?.(statement));
  switch (statement.kind) {
    case 'block':
      lowerBlock(context, statement, jumps);
      break;
    case 'assign':
      lowerAssignment(context, statement);
      break;
    case 'declare': {
      const { declaration } = statement;
      if (declaration.kind === 'variable') declareVariable(context, declaration);
      else context.meanings.set(declaration, evaluate(context, declaration.initializer as Expression));
      break;
    }
    case 'evaluate':
      evaluate(context, statement.expression, 'never');
      break;
    case 'if': {
      const { condition, body, otherwise } = statement;
      builder.when(
        scalarOf(context, condition).code,
        () => lowerBlock(context, body, jumps),
        otherwise && (() => lowerStatement(context, otherwise, jumps)),
      );
      break;
    }
    case 'switch':
      lowerSwitch(context, statement, jumps);
      break;
    case 'loop':
      lowerLoop(context, statement, jumps);
      break;
    case 'break':
    case 'continue':
      builder.exit(jumps[statement.kind] as number);
      break;
    case 'return':
      jumps.return(statement.value);
      break;
    default:
      unreachable(statement);
  }
}

function lowerAssignment(context: Context, { target, value, operator, components, span }: Assignment): void {
  const place = placeOf(context, target);
  if (!operator && !components) {
    evaluateInto(context, place, value, target.span);
    return;
  }
  const old = operator ? loadScalars(context, place, target.span) : undefined;
  let scalars = scalarsOf(context, value);
  if (operator && old) {
    const type = components ? vectorOf((place.type as VectorType).element, components.length) : place.type;
    const left = { type, scalars: components?.map((component) => old[component]) ?? old };
    scalars = context.ops.expand(operator, [left, { type: value.type, scalars }], type, span);
  }
  if (components) {
    const changed = scalars;
    const whole = loadScalars(context, place, target.span);
    scalars = whole.map((kept, component) => changed[components.indexOf(component)] ?? kept);
  }
  store(context, place, scalars, target.span);
}

function lowerSwitch(context: Context, { selector, clauses }: StatementOf<'switch'>, jumps: Jumps): void {
  const { builder } = context;
  const { code } = scalarOf(context, selector);
  builder.block((done) => {
    const inner = { ...jumps, break: done };
    for (const { values, body } of clauses.filter(({ isDefault }) => !isDefault)) {
      builder.when(values.map((value) => `${code}===${numberCode(value | 0)}`).join('||'), () => {
        lowerBlock(context, body, inner);
        builder.exit(done);
      });
    }
    for (const { body } of clauses.filter(({ isDefault }) => isDefault)) lowerBlock(context, body, inner);
  });
}

function lowerLoop(context: Context, loop: Loop, jumps: Jumps): void {
  const { builder } = context;
  const { condition, continuing, breakIf, span } = loop;
  const { ownBytes } = builder;
  const number = context.loops.push({ span, depth: context.loopDepth++ }) - 1;
  builder.block((done) => {
    const firstInside = builder.count;
    const body = builder.collect(() => {
      if (condition) builder.when(`!${scalarOf(context, condition).code}`, () => builder.exit(done));
      builder.block((next) => lowerContents(context, loop.body, { ...jumps, break: done, continue: next }));
      if (continuing) lowerContents(context, continuing, jumps);
      if (breakIf) builder.when(scalarOf(context, breakIf).code, () => builder.exit(done));
    });
    const barrier = body.find((step) => step.kind === 'pause' && step.pause.kind === 'barrier');
    if (barrier?.kind === 'pause') context.loops[number].barrier = barrier.pause;
    else body.push(...builder.collect(() => builder.effect(`if((fuel=fuel-1|0)<0)fuel=refuel(${number})|0;`)));
    if (subgroupsMayDrift(body)) body.push({ kind: 'pause', pause: { kind: 'subgroup' } });
    builder.add({ kind: 'loop', body: watchIfItMayWait(context, body, span, firstInside) });
  });
  context.loopDepth--;
  builder.ownBytes = ownBytes;
}

/** Whether an invocation could reach a subgroup operation in the next round while others are still in this one. */
function subgroupsMayDrift(body: Step[]): boolean {
  const meetings = pausesIn(body).filter(({ kind }) => kind !== 'switch');
  const lastIsCertain = body.some((step) => step.kind === 'pause' && step.pause === meetings.at(-1));
  return !lastIsCertain && meetings.some(({ kind }) => kind === 'subgroup');
}
