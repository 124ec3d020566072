// Every format, from one real report whose labels are full of markup. Chromium reads the page and the XML.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectValidReport, expectValidSarif, QUICK, readJson } from '../gate/support.js';
import { detcheck, root, scratch } from '../support/cli.js';
import { LABEL } from './awkward.mjs';

const BROWSER = process.env.CHROMIUM ?? spawnSync('which', ['chromium'], { encoding: 'utf8' }).stdout?.trim();

let folder = '';
const read = (name) => readFileSync(join(folder, name), 'utf8');

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'detcheck-test-'));
  const scenarios = ['test/report/awkward.mjs', 'test/fixtures/baseline/pinned.mjs', 'vitest.config.ts'];
  const files = ['json', 'junit', 'sarif', 'markdown', 'html'].flatMap((format) => [`--${format}`, `report.${format}`]);
  const args = ['run', ...scenarios.map((path) => join(root, path)), ...QUICK, '-n', '3', ...files];
  expect((await detcheck(args, { cwd: folder })).code).toBe(1);
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe('JSON', () => {
  test('a real report fits the published schema, and a wrong one does not', () => {
    const report = readJson(folder, 'report.json');
    expect(report.scenarios.map(({ verdict }) => verdict)).toEqual(['race', 'reproducible', 'unchecked']);
    expectValidReport(report);
    report.scenarios[0].findings[0].sites[0].line = 'four';
    expect(() => expectValidReport(report)).toThrow();
  });

  test('the published schema is that of the types; if not, run `npm run schema`', () => {
    const fresh = join(scratch(), 'schema.json');
    execFileSync(process.execPath, [join(root, 'scripts/write-schema.js'), fresh]);
    expect(readJson(root, 'schema/report.schema.json')).toEqual(readJson(fresh));
  });
});

test('SARIF is valid, places every result, and says what was not checked', () => {
  const log = readJson(folder, 'report.sarif');
  expectValidSarif(log);
  const [{ results, invocations }] = log.runs;
  expect(results.map(({ ruleId, locations }) => [ruleId, locations[0].physicalLocation.region.startLine])).toEqual([
    ['race', 4],
    ['wrong', 1],
  ]);
  expect(results[0].message.text).toContain('[a] (b) {{0}}');
  expect(invocations).toMatchObject([{ executionSuccessful: false, toolExecutionNotifications: [{ level: 'error' }] }]);
  results[0].level = 'fatal';
  expect(() => expectValidSarif(log)).toThrow();
});

test('Markdown has no markup but its own', () => {
  const text = read('report.markdown');
  expect(text).toMatch(/^## detcheck: race\n/);
  expect(text).toMatch(/````text\n.*last = f32\(id\.x\).*\n````\n/s);
  const prose = text.replace(/^(`{3,})text\n.*?\n\1$/gms, '').replace(/\\./g, '');
  expect(prose).not.toMatch(/[<>`[\]&]|@someone|[^\P{Cc}\n]/u);
  expect(prose.split('\n')[4].match(/\|/g)).toHaveLength(3);
});

describe.skipIf(!BROWSER && !process.env.CI)('in Chromium', () => {
  const troubles = [];
  let browser = null;
  let page = null;

  beforeAll(async () => {
    const args = ['--disable-gpu', '--disable-quic', '--disable-sync'];
    browser = await chromium.launch({ executablePath: BROWSER, args });
    page = await browser.newPage();
    const url = pathToFileURL(join(folder, 'report.html')).href;
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('dialog', (dialog) => troubles.push(dialog.message()));
    page.on(
      'request',
      (request) => request.url() === url || request.url().startsWith('data:') || troubles.push(request.url()),
    );
    await page.goto(url);
    await page.locator('[data-chart]').last().locator('svg').first().waitFor();
  });

  afterAll(() => browser?.close());

  test('the page shows the runs, the divergence and the racing line in its context', async () => {
    const first = page.locator('article').first();
    expect(await first.locator('.runs i').count()).toBe(3);
    expect(await page.locator('#scenario-2 .runs i.result-0').count()).toBe(9);
    expect(await first.innerText()).toContain('Runs first differ at step 1, dispatch 1');
    expect(await first.locator('.listing tr.fault:not(.label) th').allInnerTexts()).toEqual(['4']);
    expect(await first.locator('.listing').innerText()).toContain('var<workgroup> last: f32;');
    expect(await page.locator('#scenario-3 .problem').count()).toBe(1);
  });

  test('the page draws growth in the chosen norm, and heat maps that answer to the pointer', async () => {
    const growth = page.locator('[data-chart]').first();
    expect(await growth.locator('[aria-label=dot] circle').count()).toBe(3);
    await growth.getByLabel('Norm').selectOption('l1');
    expect(await growth.textContent()).toContain('relative L1');
    const maps = page.locator('[aria-label=raster] image');
    expect(await maps.count()).toBe(4);
    await maps.nth(2).hover({ position: { x: 28, y: 28 } });
    await page.getByText('[0, 3]: 1').waitFor();
  });

  test('labels stay text, and the page needs nothing else', async () => {
    expect(await page.locator('h2').first().textContent()).toBe(LABEL.replace('\u0000', ''));
    expect(await page.locator('img, #injected').count()).toBe(0);
    expect(troubles).toEqual([]);
  });

  test('JUnit is XML with a test for each variant, and an error for what was not checked', async () => {
    const [totals, ...cases] = await page.evaluate((xml) => {
      const tree = new DOMParser().parseFromString(xml, 'text/xml');
      const totalsOf = (element) => ['tests', 'failures', 'errors'].map((name) => element.getAttribute(name));
      const caseOf = (element) => [element.getAttribute('name'), element.firstElementChild?.getAttribute('type')];
      return [totalsOf(tree.documentElement), ...[...tree.querySelectorAll('parsererror, testcase')].map(caseOf)];
    }, read('report.junit'));
    expect(totals).toEqual(['5', '1', '1']);
    expect(cases).toEqual([
      [LABEL.replace(/\p{Cc}/gu, '\uFFFD'), 'race'],
      ['pinned (naive, control)', undefined],
      ['pinned (tree)', undefined],
      ['pinned (exact)', undefined],
      ['vitest.config (could not check)', 'unchecked'],
    ]);
  });
});
