// A run that the CPU engine stopped because a wait can never end: finding the launch, to report it as a `hang`.
import type { RunRecord } from '../runner/subject.js';
import type { Evidence } from './evidence.js';
import { checkOptions, type Investigation } from './investigation.js';

export async function diagnoseHang(
  investigation: Investigation,
  seed: number,
): Promise<{ evidence: Evidence[]; record: RunRecord }> {
  const { dispatches } = await investigation.run({ seed, trace: { stepwise: true } });
  const capture = { dispatches: [dispatches], byteBudget: 0 };
  const record = await investigation.run({ seed, trace: { stepwise: true, survey: true, capture } });
  const launches = record.launches ?? [];
  const outcomes = await investigation.checker.check(launches, checkOptions(investigation, record));
  const evidence = outcomes.flatMap((outcome, index) =>
    ('findings' in outcome ? outcome.findings : []).map((found) => {
      const launch = launches[index];
      return { finding: { ...found, at: launch.at, launches: 1 }, explains: false, launch };
    }),
  );
  return { evidence, record };
}
