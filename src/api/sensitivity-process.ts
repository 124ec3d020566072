// The process in which one scenario's sensitivity is measured.
import { noProgress } from '../diagnose/investigation.js';
import { openScenario } from '../runner/scenario-subject.js';
import { measureSensitivity } from '../sensitivity/measure.js';
import type { SensitivityReport } from '../sensitivity/types.js';
import type { SensitivityJob } from './sensitivity.js';
import { serve } from './supervised.js';

const progress = noProgress();

serve(progress, async ({ file, options }: SensitivityJob): Promise<SensitivityReport> => {
  const { params, versus, engine, adapter, seed, timeoutSeconds, workers } = options;
  const setup = { file, engine, adapter, seed, timeoutSeconds };
  const [subject, other] = await Promise.all([
    openScenario({ ...setup, settings: params }, { workers }),
    versus && openScenario({ ...setup, settings: { ...params, ...versus } }, { workers: 1 }),
  ]);
  return measureSensitivity(subject, options, progress, other && { subject: other, params: versus ?? {} });
});
