// The first element in which two results of one launch differ.
import type { Binding } from '../base/launch.js';
import { bindingAt } from '../base/launch.js';
import { elementAt } from '../numeric/elements.js';
import { ELEMENT_BYTES, elementLabel, isFloat } from '../numeric/field.js';
import { formatValue, ulpDistance } from '../numeric/floats.js';
import { bytesIn } from '../runner/launch.js';
import { fieldsOf, type RunRecord } from '../runner/subject.js';
import type { CapturedLaunch } from '../trace/types.js';
import { floatAtomics } from '../wgsl/float-atomics.js';
import { describeOffset } from '../wgsl/reflect.js';
import { programOf } from '../wgsl/shader.js';
import type { Divergence } from './report.js';

type ElementDifference = Pick<Divergence, 'index' | 'element' | 'values' | 'ulps'>;

/** `label` names the buffer to look in. */
export function differingElement(
  a: CapturedLaunch,
  b: CapturedLaunch,
  label: string,
  layouts: RunRecord['layouts'],
): ElementDifference | undefined {
  const program = programOf(a.kernel);
  for (const [position, result] of (a.results ?? []).entries()) {
    const variable = bindingAt(program.bindings, result);
    const other = b.results?.[position];
    if (!variable || !other || bindingAt(a.bindings, result)?.label !== label) continue;
    const pair = [bytesIn(result), bytesIn(other)];
    const byteOffset = firstWrittenDifference(a, b, result);
    if (byteOffset < 0) continue;

    const { path, scalar } = describeOffset(variable.name, variable.type, byteOffset);
    const [field] = fieldsOf({ [label]: pair[0] }, layouts);
    const declared = layouts?.[label]?.shape !== undefined && field.shape !== undefined;
    const ownType = scalar && scalar !== 'bool' ? scalar : 'u32';
    const inShader = floatAtomics(program).has(variable) ? 'f32' : ownType;
    const type = declared ? field.type : inShader;
    const index = Math.floor(byteOffset / ELEMENT_BYTES[type]);
    const [x, y] = pair.map((bytes) => elementAt({ type, bytes }, index));
    return {
      index,
      element: declared ? elementLabel(field, index) : path,
      values: [formatValue(x, type), formatValue(y, type)],
      ulps: isFloat(type) ? Math.min(ulpDistance(Number(x), Number(y), type), Number.MAX_VALUE) : undefined,
    };
  }
  return undefined;
}

/** The offset of the first byte in which a binding's results differ, passing over bytes that both launches left alone. */
export function firstWrittenDifference(a: CapturedLaunch, b: CapturedLaunch, binding: Binding): number {
  const [beforeA, beforeB, afterA, afterB] = [a.bindings, b.bindings, a.results, b.results].map((list) => {
    const found = bindingAt(list ?? [], binding);
    return found ? bytesIn(found) : new Uint8Array();
  });
  return afterA.findIndex((byte, at) => byte !== afterB[at] && (byte !== beforeA[at] || afterB[at] !== beforeB[at]));
}
