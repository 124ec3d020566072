// Removes the switches before atomics whose order cannot matter, so that counting and binning run at full speed.
import type { Variable } from '../../wgsl/tree.js';
import { type Pause, pausesIn, rewriteSteps, type Step } from '../steps.js';
import { continuations, upToPauses } from './continuation.js';

type Switch = Extract<Pause, { kind: 'switch' }>;

const ordersWorkgroupMemory = (pause: Pause): boolean =>
  pause.kind === 'barrier' && (pause.name === 'workgroupBarrier' || pause.name === 'workgroupUniformLoad');

function atomicsIn(pauses: Pause[], space: Variable['space']): Switch[] {
  return pauses.filter(
    (pause): pause is Switch => pause.kind === 'switch' && pause.atomic !== undefined && pause.variable.space === space,
  );
}

/** Of atomics that may run at the same time, those on variables that are not all of one family. */
function orderSensitive(atomics: Switch[]): Switch[] {
  const families = new Map<Variable, string | undefined>();
  for (const { variable, atomic } of atomics) {
    const agrees = !families.has(variable) || families.get(variable) === atomic?.family;
    families.set(variable, agrees ? atomic?.family : undefined);
  }
  return atomics.filter(({ variable }) => families.get(variable) === undefined);
}

export function dropIdleSwitches(steps: Step[]): Step[] {
  const pauses = pausesIn(steps);
  const [storageAtomics, workgroupAtomics] = [atomicsIn(pauses, 'storage'), atomicsIn(pauses, 'workgroup')];
  const idle = new Set<Pause>([...storageAtomics, ...workgroupAtomics]);
  if (idle.size === 0) return steps;
  const concurrent = [storageAtomics];
  for (const [pause, continuation] of workgroupAtomics.length > 0 ? continuations(steps) : []) {
    if (pause && !ordersWorkgroupMemory(pause)) continue;
    concurrent.push(atomicsIn(pausesIn(upToPauses(continuation(), ordersWorkgroupMemory)), 'workgroup'));
  }
  for (const atomic of concurrent.flatMap(orderSensitive)) idle.delete(atomic);
  const offersIdle = ({ body: [first] }: { body: Step[] }): boolean => first.kind === 'pause' && idle.has(first.pause);
  return rewriteSteps(steps, (step) => (step.kind === 'if' && step.disturbs && offersIdle(step) ? undefined : step));
}
