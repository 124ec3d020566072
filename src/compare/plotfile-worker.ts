// The entry point of a thread that compares its share of a large plotfile's variables.
import { parentPort, workerData } from 'node:worker_threads';
import { errorData } from '../base/errors.js';
import { compareVariables } from './plotfile-values.js';

try {
  parentPort?.postMessage({ fields: compareVariables(workerData) });
} catch (error) {
  parentPort?.postMessage({ error: errorData(error) });
}
