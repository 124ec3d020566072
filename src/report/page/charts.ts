// Runs in the browser: draws each `data-chart` element with Observable Plot.
import type * as PlotModule from '@observablehq/plot';
import type { Slice } from '../../compare/slice.js';
import type { Norm } from '../../compare/tolerances.js';
import type { GrowthPoint } from '../../diagnose/report.js';

declare const Plot: typeof PlotModule;

interface GrowthChart {
  kind: 'growth';
  names: string[];
  points: GrowthPoint[];
}

interface SliceChart extends Pick<Slice, 'cells' | 'pixels' | 'folded'> {
  kind: 'slice';
  shows: 'values' | 'differences';
  /** As a `Slice` holds them. */
  numbers: string;
}

export type Chart = GrowthChart | SliceChart;

const NORMS: Record<Norm, string> = { linf: 'L∞', l2: 'L2', l1: 'L1' };
const F32_EPSILON = 2 ** -23;
/** Positive values that span more than this are coloured by their logarithm. */
const WIDEST_LINEAR_RATIO = 100;
const EQUAL_COLOUR = '#8884';
const NON_FINITE_COLOUR = '#f0f';
const STYLE = { background: 'transparent', fontSize: '12px' };

function figureOf(value: number): string {
  const size = Math.abs(value);
  return size === 0 || (size >= 0.01 && size < 1e4)
    ? `${+value.toPrecision(3)}`
    : value.toExponential(1).replace('.0', '');
}

function wholeTick(value: number): string {
  return Number.isInteger(value) ? `${value}` : '';
}

function growthPlot({ names, points }: GrowthChart, norm: Norm, width: number): Element {
  // A logarithmic axis has no place for zero, so a line breaks where the runs agree.
  const data = points.map(({ step, name, relative }) => ({
    step,
    field: name,
    difference: relative[norm] || Number.NaN,
  }));
  const channels = { x: 'step', y: 'difference', stroke: 'field' };
  const epsilon = { y: F32_EPSILON, frameAnchor: 'right', dy: -8, opacity: 0.7 } as const;
  return Plot.plot({
    width,
    height: 320,
    marginLeft: 56,
    marginBottom: 40,
    style: STYLE,
    x: { tickFormat: wholeTick },
    y: { type: 'log', grid: true, nice: true, ticks: 5, tickFormat: '.0e', label: `relative ${NORMS[norm]}` },
    color: { domain: names, legend: true },
    marks: [
      Plot.ruleY([F32_EPSILON], { strokeDasharray: '4 4', strokeOpacity: 0.5 }),
      Plot.text(['f32 round-off'], epsilon),
      Plot.line(data, { ...channels, tip: { format: { y: figureOf } } }),
      Plot.dot(data, { ...channels, r: 1 }),
    ],
  });
}

function drawGrowth(host: HTMLElement, chart: GrowthChart): void {
  const choice = document.createElement('select');
  choice.ariaLabel = 'Norm';
  choice.append(...Object.entries(NORMS).map(([norm, name]) => new Option(`${name} norm`, norm)));
  const holder = document.createElement('div');
  const draw = (): void => holder.replaceChildren(growthPlot(chart, choice.value as Norm, host.clientWidth));
  choice.addEventListener('change', draw);
  host.append(choice, holder);
  draw();
}

/** Centred on zero for values of both signs. A lone value is set against zero. */
function colourDomain(least: number, most: number): [number, number] {
  const reach = Math.max(-least, most);
  if (least < 0 && most > 0) return [-reach, reach];
  return least < most ? [least, most] : [Math.min(0, least), Math.max(0, most) || 1];
}

function drawSlice(host: HTMLElement, { shows, numbers, cells, pixels, folded }: SliceChart): void {
  const values = new Float32Array(Uint8Array.from(atob(numbers), (byte) => byte.charCodeAt(0)).buffer);
  const isDistance = shows === 'differences';
  const sizes = isDistance ? values.map(Math.abs) : values;
  const isScaled = (size: number): boolean => Number.isFinite(size) && (size > 0 || !isDistance);
  const scaled = sizes.filter(isScaled).sort();
  const [least = 1, most = 1] = [scaled[0], scaled.at(-1)];
  const signed = least < 0 && most > 0;
  const [low, high] = colourDomain(least, most);
  const color: PlotModule.ScaleOptions = {
    type: low > 0 && high > WIDEST_LINEAR_RATIO * low ? 'log' : 'linear',
    domain: [low, high],
    ...(isDistance ? { scheme: 'YlOrRd', range: [0.25, 1] } : { scheme: signed ? 'BuRd' : 'Viridis' }),
  };
  const scale = Plot.scale({ color });
  const colourOf = (size: number): string => {
    if (isScaled(size)) return scale.apply(size);
    return size === 0 ? EQUAL_COLOUR : NON_FINITE_COLOUR;
  };
  const cellAt = (pixel: number, axis: number): number =>
    Math.ceil(((axis === 0 ? pixel % pixels[0] : Math.floor(pixel / pixels[0])) * cells[axis]) / pixels[axis]);
  const width = host.clientWidth;
  const indexAxis = { tickFormat: wholeTick, ticks: 6 };
  const plot = Plot.plot({
    width,
    height: Math.round(width * Math.min(1, Math.max(0.4, cells[1] / cells[0]))) - 10,
    marginLeft: 48,
    marginBottom: 40,
    style: STYLE,
    x: { ...indexAxis, label: folded ? 'index in the row' : 'first index' },
    y: { ...indexAxis, label: folded ? 'row' : 'second index' },
    color: { type: 'identity' },
    marks: [
      Plot.raster(Array.from(sizes, colourOf), {
        width: pixels[0],
        height: pixels[1],
        x1: -0.5,
        y1: -0.5,
        x2: cells[0] - 0.5,
        y2: cells[1] - 0.5,
        imageRendering: 'pixelated',
      }),
      Plot.tip(
        values,
        Plot.pointer({
          x: (_: number, pixel: number) => cellAt(pixel, 0),
          y: (_: number, pixel: number) => cellAt(pixel, 1),
          title: (value: number, pixel: number) =>
            `[${cellAt(pixel, 0)}, ${cellAt(pixel, 1)}]: ${+value.toPrecision(7)}`,
        }),
      ),
    ],
  });
  const ticks = [low, color.type === 'log' ? Math.sqrt(low) * Math.sqrt(high) : (low + high) / 2, high];
  const legend = Plot.legend({
    color,
    width,
    marginLeft: 48,
    marginRight: 24,
    ticks,
    tickFormat: figureOf,
    style: STYLE,
  });
  host.append(plot, legend);
}

for (const host of document.querySelectorAll<HTMLElement>('[data-chart]')) {
  // A task for each, so that a page with hundreds can be read meanwhile.
  setTimeout(() => {
    const chart: Chart = JSON.parse(host.dataset.chart ?? '');
    if (chart.kind === 'growth') drawGrowth(host, chart);
    else drawSlice(host, chart);
  });
}
