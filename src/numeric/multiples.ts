// Rounding sizes and offsets.

export function roundDown(value: number, step: number): number {
  return value - (value % step);
}

export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}

export function floorPowerOfTwo(value: number): number {
  return 2 ** Math.floor(Math.log2(value));
}
