// `run --stress` beside a plain run: how many faulty kernels give differing bits, and what it costs.
import { fileURLToPath } from 'node:url';
import { checkLaunch, type Launch, openDevice, type RunOptions, run, type VariantReport } from 'detcheck';
import { printTable } from '../measure.ts';
import { CASES, loader } from '../stress/all-cases.ts';

const RUNS = 50;

async function runOnGpu(scenario: string, options: RunOptions): Promise<{ variant: VariantReport; seconds: number }> {
  const [report] = (await run(scenario, { engine: 'gpu', races: 'off', workers: 1, ...options })).scenarios;
  if (report.variants.length === 0) throw new Error(`${scenario} did not run: ${report.problems}`);
  return { variant: report.variants[0], seconds: report.seconds };
}

/** Whether two schedules on the CPU engine give different results. */
function hasWitness(code: string): boolean {
  const bindings = loader.caseBindings(code).map(({ data, format, size }, binding): Launch['bindings'][number] => {
    const bytes = new Uint8Array(data.buffer);
    return {
      group: 0,
      binding,
      resource: format ? { kind: 'texture', format, levels: [{ size, bytes }] } : { kind: 'buffer', bytes },
    };
  });
  const launch = { ...loader.caseDispatches(code)[0], code, file: 'case.wgsl', constants: {}, bindings };
  return checkLaunch(launch, { seed: 0, witnesses: true }).findings.some((each) => 'witness' in each && each.witness);
}

async function differingCases(stress: boolean): Promise<Set<string>> {
  const scenario = fileURLToPath(new URL('../stress/all-cases.ts', import.meta.url));
  const { variant } = await runOnGpu(scenario, { repeat: RUNS, stress });
  const fields = variant.spread?.fields.filter(({ differing }) => differing > 0) ?? [];
  return new Set(fields.map(({ name }) => CASES[Number.parseInt(name, 10)].name));
}

async function exposure(): Promise<void> {
  const [plain, stressed] = [await differingCases(false), await differingCases(true)];
  const expecting = (...verdicts: string[]): typeof CASES =>
    CASES.filter(({ expected }) => verdicts.includes(expected));
  const faulty = expecting('race', 'order-dependent');
  const witnessed = faulty.filter(({ code }) => hasWitness(code));
  const groups: [string, typeof CASES][] = [
    ['race or order-dependent, with a witness', witnessed],
    ['race, with no witness', faulty.filter((each) => !witnessed.includes(each))],
    ['out of bounds', expecting('out-of-bounds')],
    ['clean', expecting('clean', 'same-value')],
  ];
  console.log(`Cases whose bits differed in ${RUNS} runs.\n`);
  printTable(
    ['cases', 'count', 'plain', 'stressed'],
    groups.map(([title, cases]) => [
      title,
      cases.length,
      ...[plain, stressed].map((differing) => cases.filter(({ name }) => differing.has(name)).length),
    ]),
  );
  const missed = witnessed.filter(({ name }) => !stressed.has(name)).map(({ name }) => name);
  console.log(`With a witness, but not exposed by stress: ${missed.join(', ') || 'none'}.\n`);
}

async function overhead(): Promise<void> {
  const workloads: [string, RunOptions['params'], number][] = [
    ['collapse', { size: 16 }, 200],
    ['collapse', { size: 128 }, 50],
    ['dirac', {}, 200],
    ['burn', {}, 50],
  ];
  const rows: (string | number)[][] = [];
  for (const [scenario, params, repeat] of workloads) {
    const seconds = async (stress: boolean): Promise<number> =>
      (await runOnGpu(scenario, { params, repeat, stress, reductions: ['tree'] })).seconds;
    const [plain, stressed] = [await seconds(false), await seconds(true)];
    rows.push([`${scenario} ${JSON.stringify(params)}`, repeat, plain, stressed, stressed / plain]);
  }
  console.log('Seconds on one worker, start-up and compilation included.\n');
  printTable(['scenario', 'runs', 'plain', 'stressed', 'ratio'], rows);
}

export default async function (): Promise<void> {
  const { engine, name } = (await openDevice()).description;
  if (engine === 'cpu') {
    console.log('Stress is measured only on a hardware GPU, and there is none.');
    return;
  }
  console.log(`On ${name}.\n`);
  await exposure();
  await overhead();
}
