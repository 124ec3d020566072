// Finite-volume gas dynamics: MUSCL-Hancock with MC-limited slopes, HLL fluxes and outflow boundaries.
// Gravity acts in two half kicks, one with the field from before the step and one with the field from after it.

const AMBIENT_DENSITY = 3.666e-7;
const DENSITY_FLOOR = 3.666e-9;
const PRESSURE_FLOOR_PER_DENSITY = 1e-6;

@group(0) @binding(0) var<uniform> clock: Clock;
@group(0) @binding(1) var<storage, read_write> state: array<PackedGas>;
@group(0) @binding(2) var<storage, read_write> primitives: array<PackedGas>;
// For each cell: the primitive values half a step ahead, then their slopes along x, y and z.
@group(0) @binding(3) var<storage, read_write> profiles: array<array<PackedGas, 4>>;
@group(0) @binding(4) var<storage, read_write> fluxes: array<PackedGas>;
// The acceleration across each face.
@group(0) @binding(5) var<storage, read> gravity: array<f32>;

fn addScaled(a: Gas, scale: f32, b: Gas) -> Gas {
  return Gas(a.density + scale * b.density, a.flow + scale * b.flow);
}

fn floored(primitive: Gas) -> Gas {
  let density = max(primitive.density, DENSITY_FLOOR);
  return Gas(density, vec4f(primitive.flow.xyz, max(primitive.flow.w, PRESSURE_FLOOR_PER_DENSITY * density)));
}

fn storeCell(cell: vec3i, gas: Gas) {
  let pressure = (GAMMA - 1) * (gas.flow.w - kineticEnergy(gas));
  state[cellIndex(cell)] = pack(gas);
  primitives[cellIndex(cell)] = pack(floored(Gas(gas.density, vec4f(gas.flow.xyz / gas.density, pressure))));
}

// Evrard's cloud at rest, with Castro's internal energy of 0.05 G M / r. OFFSET moves it off the centre.
@compute @workgroup_size(8, 8)
fn initialise(@builtin(global_invocation_id) id: vec3u) {
  let cell = vec3i(id);
  let r = max(distance(cellCentre(cell), OFFSET * vec3f(1, 0.5, 0.25)), 0.5 * DX);
  let density = select(AMBIENT_DENSITY, 1 / (2 * PI * r), r <= 1);
  storeCell(cell, Gas(density, vec4f(0, 0, 0, density * 0.05 / r)));
}

fn limit(low: f32, high: f32) -> f32 {
  if (low * high <= 0) { return 0; }
  let size = min(2 * min(abs(low), abs(high)), 0.5 * abs(low + high));
  return select(-size, size, low > 0);
}

fn slope(cell: vec3i, gas: Gas, axis: vec3i) -> Gas {
  let along = dot(cell, axis);
  if (along == 0 || along == SIZE - 1) { return Gas(); }
  let low = primitives[cellIndex(cell - axis)];
  let high = primitives[cellIndex(cell + axis)];
  return Gas(limit(gas.density - low.density, high.density - gas.density), vec4f(
    limit(gas.flow.x - low.x, high.x - gas.flow.x),
    limit(gas.flow.y - low.y, high.y - gas.flow.y),
    limit(gas.flow.z - low.z, high.z - gas.flow.z),
    limit(gas.flow.w - low.w, high.w - gas.flow.w)));
}

fn cellGravity(cell: vec3i) -> vec3f {
  return 0.5 * vec3f(
    gravity[faceIndex(cell, X)] + gravity[faceIndex(cell + X, X)],
    gravity[faceIndex(cell, Y)] + gravity[faceIndex(cell + Y, Y)],
    gravity[faceIndex(cell, Z)] + gravity[faceIndex(cell + Z, Z)]);
}

@compute @workgroup_size(8, 8)
fn predict(@builtin(global_invocation_id) id: vec3u) {
  let cell = vec3i(id);
  let index = cellIndex(cell);
  var gas = unpack(primitives[index]);
  let dx = slope(cell, gas, X);
  let dy = slope(cell, gas, Y);
  let dz = slope(cell, gas, Z);

  let u = gas.flow.xyz;
  let divergence = dx.flow.x + dy.flow.y + dz.flow.z;
  let forces = vec4f(vec3f(dx.flow.w, dy.flow.w, dz.flow.w) / gas.density, GAMMA * gas.flow.w * divergence);
  let change = Gas(
    dot(u, vec3f(dx.density, dy.density, dz.density)) + gas.density * divergence,
    u.x * dx.flow + u.y * dy.flow + u.z * dz.flow + forces);
  let ahead = addScaled(gas, -0.5 * clock.dt / DX, change);

  // Where a face would get no density or pressure, the cell keeps its present values.
  let steepestDensity = max(abs(dx.density), max(abs(dy.density), abs(dz.density)));
  let steepestPressure = max(abs(dx.flow.w), max(abs(dy.flow.w), abs(dz.flow.w)));
  if (ahead.density > 0.5 * steepestDensity && ahead.flow.w > 0.5 * steepestPressure) { gas = ahead; }
  gas.flow += vec4f(0.5 * clock.dt * cellGravity(cell), 0);
  profiles[index][0] = pack(gas);
  profiles[index][1] = pack(dx);
  profiles[index][2] = pack(dy);
  profiles[index][3] = pack(dz);
}

// The flux through a surface that moves along `normal` at `waveSpeed`.
fn movingFlux(gas: Gas, normal: vec3f, waveSpeed: f32) -> Gas {
  let u = gas.flow.xyz;
  let pressure = gas.flow.w;
  let speed = dot(u, normal);
  let massFlux = gas.density * (speed - waveSpeed);
  let energyFlux = pressure * (1 / (GAMMA - 1)) * (speed - waveSpeed) + 0.5 * massFlux * dot(u, u) + pressure * speed;
  return Gas(massFlux, vec4f(massFlux * u + pressure * normal, energyFlux));
}

fn hllFlux(left: Gas, right: Gas, normal: vec3f) -> Gas {
  let leftSpeed = dot(left.flow.xyz, normal);
  let rightSpeed = dot(right.flow.xyz, normal);
  let leftSound = sqrt(GAMMA * left.flow.w / left.density);
  let rightSound = sqrt(GAMMA * right.flow.w / right.density);
  let slowest = min(0, min(leftSpeed - leftSound, rightSpeed - rightSound));
  let fastest = max(0, max(leftSpeed + leftSound, rightSpeed + rightSound));
  let leftFlux = movingFlux(left, normal, slowest);
  let rightFlux = movingFlux(right, normal, fastest);
  let leftWeight = fastest / (fastest - slowest);
  let rightWeight = slowest / (slowest - fastest);
  return Gas(
    leftWeight * leftFlux.density + rightWeight * rightFlux.density,
    leftWeight * leftFlux.flow + rightWeight * rightFlux.flow);
}

fn faceValue(cell: vec3i, axis: vec3i, side: f32) -> Gas {
  let index = cellIndex(cell);
  return floored(addScaled(unpack(profiles[index][0]), side, unpack(profiles[index][dot(axis, vec3i(1, 2, 3))])));
}

// Each cell owns the face on its low side; the last cell of a row owns the wall beyond it too.
fn storeFluxes(cell: vec3i, axis: vec3i) {
  let along = dot(cell, axis);
  let right = faceValue(cell, axis, -0.5);
  let left = faceValue(cell - axis * min(along, 1), axis, 0.5);
  fluxes[faceIndex(cell, axis)] = pack(hllFlux(left, right, vec3f(axis)));
  if (along == SIZE - 1) { fluxes[faceIndex(cell + axis, axis)] = pack(movingFlux(right, vec3f(axis), 0)); }
}

@compute @workgroup_size(8, 8)
fn solveFaces(@builtin(global_invocation_id) id: vec3u) {
  storeFluxes(vec3i(id), X);
  storeFluxes(vec3i(id), Y);
  storeFluxes(vec3i(id), Z);
}

fn outflow(cell: vec3i, axis: vec3i) -> Gas {
  return addScaled(unpack(fluxes[faceIndex(cell + axis, axis)]), -1, unpack(fluxes[faceIndex(cell, axis)]));
}

// Taking the work from the mass that really crossed the faces conserves the total energy.
fn gravityPower(cell: vec3i, axis: vec3i) -> f32 {
  let low = faceIndex(cell, axis);
  let high = faceIndex(cell + axis, axis);
  return 0.5 * (fluxes[low].density * gravity[low] + fluxes[high].density * gravity[high]);
}

fn halfKicked(cell: vec3i) -> Gas {
  let gas = unpack(state[cellIndex(cell)]);
  let power = gravityPower(cell, X) + gravityPower(cell, Y) + gravityPower(cell, Z);
  return Gas(gas.density, gas.flow + 0.5 * clock.dt * vec4f(gas.density * cellGravity(cell), power));
}

@compute @workgroup_size(8, 8)
fn advect(@builtin(global_invocation_id) id: vec3u) {
  let cell = vec3i(id);
  let total = addScaled(addScaled(outflow(cell, X), 1, outflow(cell, Y)), 1, outflow(cell, Z));
  var gas = addScaled(halfKicked(cell), -clock.dt / DX, total);
  if (gas.density < DENSITY_FLOOR) { gas = Gas(DENSITY_FLOOR, vec4f()); }
  state[cellIndex(cell)] = pack(gas);
}

@compute @workgroup_size(8, 8)
fn finishStep(@builtin(global_invocation_id) id: vec3u) {
  storeCell(vec3i(id), halfKicked(vec3i(id)));
}
