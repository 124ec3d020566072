// Creates a Reducer.
import { UnsupportedError } from '../base/errors.js';
import type { Reducer, ReductionMode } from './types.js';

export function createReducer(_device: GPUDevice, { mode = 'exact' }: { mode?: ReductionMode } = {}): Reducer {
  throw new UnsupportedError(`${mode} reductions are not built yet`);
}
