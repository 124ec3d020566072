// A worker thread that checks captured launches on the CPU engine.
import { UnsupportedError } from '../base/errors.js';
import type { CheckOptions, LaunchCheck } from '../base/launch-findings.js';
import { checkLaunch } from '../engine/checks/index.js';
import type { CapturedLaunch } from '../trace/types.js';
import { launchOf } from './launch.js';
import { taskHandler } from './task.js';

export interface CheckTask {
  launches: CapturedLaunch[];
  options: CheckOptions;
}

/** `unsupported` says why the engine cannot run the launch. */
export type CheckOutcome = LaunchCheck | { unsupported: string };

export default taskHandler(({ launches, options }: CheckTask) =>
  launches.map((launch): CheckOutcome => {
    try {
      return checkLaunch(launchOf(launch), options);
    } catch (error) {
      if (error instanceof UnsupportedError) return { unsupported: error.message };
      throw error;
    }
  }),
);
