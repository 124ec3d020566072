// Self-gravity: boundary values from the multipole moments, then Poisson's equation by multigrid.

const OVER_RELAXATION = 1.15;

@group(0) @binding(0) var<storage, read> moments: array<f32, MOMENT_COUNT>;
@group(0) @binding(1) var<storage, read> state: array<PackedGas>;
// The potential on the six walls of the domain: low x, high x, low y and so on.
@group(0) @binding(2) var<storage, read_write> walls: array<f32>;
// Every level of the hierarchy, finest first. `source` is the right-hand side times the level's dx^2.
@group(0) @binding(3) var<storage, read_write> solution: array<f32>;
@group(0) @binding(4) var<storage, read_write> source: array<f32>;
@group(0) @binding(5) var<uniform> levelSize: i32;
@group(0) @binding(6) var<storage, read_write> potential: array<f32>;
@group(0) @binding(7) var<storage, read_write> gravity: array<f32>;

// r^(-l-1), in two ways that differ only in their rounding.
fn falloff(position: vec3f, l: i32) -> f32 {
  let power = f32(-l - 1);
  return select(pow(length(position), power), pow(dot(position, position), 0.5 * power), FALLOFF_FROM_SQUARE);
}

@compute @workgroup_size(8, 8)
fn expandMoments(@builtin(global_invocation_id) id: vec3u) {
  let across = cellCentre(vec3i(id)).xy;
  let wall = select(-HALF_WIDTH, HALF_WIDTH, id.z % 2 == 1);
  var position = vec3f(across, wall);
  if (id.z < 2) { position = position.zxy; } else if (id.z < 4) { position = position.xzy; }

  var harmonics = solidHarmonics(normalize(position), 1);
  var value = 0.0;
  for (var l = 0; l <= ORDER; l++) {
    var term = moments[l * l] * harmonics[l * l];
    var weight = 2.0; // 2 (l - m)! / (l + m)!
    for (var m = 1; m <= l; m++) {
      weight /= f32((l + m) * (l - m + 1));
      let sine = l * l + 2 * m;
      term += weight * (moments[sine - 1] * harmonics[sine - 1] + moments[sine] * harmonics[sine]);
    }
    value -= term * falloff(position, l);
  }
  walls[cellIndex(vec3i(id))] = value;
}

// The potential on the wall that a cell touches along one axis, or 0.
fn wallValue(along: i32, across: vec2i, lowWall: i32) -> f32 {
  if (along > 0 && along < SIZE - 1) { return 0; }
  return walls[cellIndex(vec3i(across, lowWall + min(along, 1)))];
}

// With the wall values moved into the source, every level has walls at zero.
@compute @workgroup_size(8, 8)
fn fillSource(@builtin(global_invocation_id) id: vec3u) {
  let cell = vec3i(id);
  let touched = wallValue(cell.x, cell.yz, 0) + wallValue(cell.y, cell.xz, 2) + wallValue(cell.z, cell.xy, 4);
  source[cellIndex(cell)] = 4 * PI * DX * DX * state[cellIndex(cell)].density - 2 * touched;
}

fn levelIndex(cell: vec3i, n: i32) -> i32 {
  return (SIZE * SIZE * SIZE - n * n * n) / 7 * 8 + cell.x + n * (cell.y + n * cell.z);
}

// The sum of a cell's two neighbours along one axis, and the number of walls that stand in their place.
fn neighbours(index: i32, along: i32, stride: i32, n: i32) -> vec2f {
  if (along == 0) { return vec2f(solution[index + stride], 1); }
  if (along == n - 1) { return vec2f(solution[index - stride], 1); }
  return vec2f(solution[index - stride] + solution[index + stride], 0);
}

struct Equation { residual: f32, diagonal: f32 }

fn equation(cell: vec3i, index: i32, n: i32) -> Equation {
  let around = neighbours(index, cell.x, 1, n) + neighbours(index, cell.y, n, n) + neighbours(index, cell.z, n * n, n);
  let diagonal = 6 + around.y;
  return Equation(source[index] - (around.x - diagonal * solution[index]), diagonal);
}

// Updates the cell of one colour in a pair of cells along x. All its neighbours have the other colour.
fn relaxPair(pair: vec3i, colour: i32, n: i32) {
  let cell = vec3i(2 * pair.x + ((pair.y + pair.z + colour) & 1), pair.yz);
  let index = levelIndex(cell, n);
  let local = equation(cell, index, n);
  solution[index] -= OVER_RELAXATION * local.residual / local.diagonal;
}

fn restrictTo(parent: vec3i, n: i32) {
  let first = levelIndex(2 * parent, n);
  var sum = 0.0;
  for (var corner = 0; corner < 8; corner++) {
    let child = vec3i(corner & 1, (corner >> 1) & 1, corner >> 2);
    sum += equation(2 * parent + child, first + child.x + n * (child.y + n * child.z), n).residual;
  }
  // The mean of 8 children, times 4 for the doubled dx.
  let index = levelIndex(parent, n / 2);
  source[index] = 0.5 * sum;
  solution[index] = 0;
}

fn correct(cell: vec3i, n: i32) {
  solution[levelIndex(cell, n)] += solution[levelIndex(cell >> vec3u(1), n >> 1)];
}

@compute @workgroup_size(8, 8)
fn relaxRed(@builtin(global_invocation_id) id: vec3u) { relaxPair(vec3i(id), 0, levelSize); }

@compute @workgroup_size(8, 8)
fn relaxBlack(@builtin(global_invocation_id) id: vec3u) { relaxPair(vec3i(id), 1, levelSize); }

@compute @workgroup_size(8, 8)
fn restrictResidual(@builtin(global_invocation_id) id: vec3u) { restrictTo(vec3i(id), levelSize); }

@compute @workgroup_size(8, 8)
fn addCorrection(@builtin(global_invocation_id) id: vec3u) { correct(vec3i(id), levelSize); }

// Levels of 8^3 cells and fewer fit one workgroup, where barriers take the place of 36 dispatches.
const COARSE_LANES = 32;

fn relaxCoarse(lane: i32, n: i32, sweeps: i32) {
  for (var half = 0; half < 2 * sweeps; half++) {
    for (var index = 2 * lane; index < n * n * n; index += 2 * COARSE_LANES) {
      let cell = cellAt(index, n);
      relaxPair(vec3i(cell.x / 2, cell.yz), half, n);
    }
    storageBarrier();
  }
}

@compute @workgroup_size(COARSE_LANES)
fn coarseCycle(@builtin(local_invocation_index) localIndex: u32) {
  let lane = i32(localIndex);
  for (var n = 8; n > 2; n /= 2) {
    relaxCoarse(lane, n, 2);
    for (var index = lane; index < n * n * n / 8; index += COARSE_LANES) { restrictTo(cellAt(index, n / 2), n); }
    storageBarrier();
  }
  relaxCoarse(lane, 2, 8);
  for (var n = 4; n <= 8; n *= 2) {
    for (var index = lane; index < n * n * n; index += COARSE_LANES) { correct(cellAt(index, n), n); }
    storageBarrier();
    relaxCoarse(lane, n, 2);
  }
}

// A wall is half a cell away.
fn storeGravity(cell: vec3i, axis: vec3i, across: vec2i, lowWall: i32) {
  let along = dot(cell, axis);
  let here = solution[cellIndex(cell)];
  if (along == 0) {
    gravity[faceIndex(cell, axis)] = (wallValue(along, across, lowWall) - here) * (2 / DX);
  } else {
    gravity[faceIndex(cell, axis)] = (solution[cellIndex(cell - axis)] - here) * (1 / DX);
  }
  if (along == SIZE - 1) {
    gravity[faceIndex(cell + axis, axis)] = (here - wallValue(along, across, lowWall)) * (2 / DX);
  }
}

@compute @workgroup_size(8, 8)
fn differentiate(@builtin(global_invocation_id) id: vec3u) {
  let cell = vec3i(id);
  potential[cellIndex(cell)] = solution[cellIndex(cell)];
  storeGravity(cell, X, cell.yz, 0);
  storeGravity(cell, Y, cell.xz, 2);
  storeGravity(cell, Z, cell.xy, 4);
}
