// The process in which one scenario is run and diagnosed.
import { noProgress } from '../diagnose/investigation.js';
import type { ScenarioReport } from '../diagnose/report.js';
import { openScenario } from '../runner/scenario-subject.js';
import type { SettledOptions } from './options.js';
import { serve } from './supervised.js';

export interface RunJob {
  file: string;
  options: SettledOptions;
}

const progress = noProgress();

serve(progress, async ({ file, options }: RunJob): Promise<ScenarioReport> => {
  const { params: settings, engine, adapter, seed, timeoutSeconds, stress } = options;
  // The threads start while the rest of the program loads.
  const [subject, { diagnose }, { addEnvelopes }] = await Promise.all([
    openScenario({ file, settings, engine, adapter, seed, timeoutSeconds, stress }, options),
    import('../diagnose/diagnose.js'),
    import('../sensitivity/explain.js'),
  ]);
  const report = await diagnose(subject, options, progress);
  await addEnvelopes(subject, report, progress);
  return stress ? { ...report, stressed: true } : report;
});
