// Chooses the time step on the device, from the fastest signal and the shortest free-fall time.

const COURANT_NUMBER = 0.5;
const FREE_FALL_FRACTION = 0.1;
const BLOCK = 64u;

// Positive floats are ordered like their bits, so an integer maximum finds the largest, in any order.
struct Peaks { speed: atomic<u32>, density: atomic<u32> }

@group(0) @binding(0) var<storage, read> primitives: array<PackedGas>;
@group(0) @binding(1) var<storage, read_write> peaks: Peaks;
@group(0) @binding(2) var<storage, read_write> clock: Clock;

var<workgroup> scratch: array<f32, BLOCK>;

// Only lane 0 gets the result.
fn blockMax(lane: u32, value: f32) -> f32 {
  scratch[lane] = value;
  workgroupBarrier();
  var largest = value;
  if (lane == 0) {
    for (var other = 1u; other < BLOCK; other++) {
      largest = max(largest, scratch[other]);
    }
  }
  return largest;
}

@compute @workgroup_size(8, 8)
fn findPeaks(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let gas = primitives[cellIndex(vec3i(id))];
  let speed = blockMax(lane, abs(gas.x) + abs(gas.y) + abs(gas.z) + 3 * sqrt(GAMMA * gas.w / gas.density));
  // The planted race: without this barrier, the next reduction refills `scratch` while lane 0 still reads it.
  if (!RACE) { workgroupBarrier(); }
  let density = blockMax(lane, gas.density);
  if (lane == 0) {
    atomicMax(&peaks.speed, bitcast<u32>(speed));
    atomicMax(&peaks.density, bitcast<u32>(density));
  }
}

@compute @workgroup_size(1)
fn advanceClock() {
  let speed = bitcast<f32>(atomicLoad(&peaks.speed));
  let density = bitcast<f32>(atomicLoad(&peaks.density));
  atomicStore(&peaks.speed, 0);
  atomicStore(&peaks.density, 0);
  clock.dt = min(COURANT_NUMBER * DX / speed, FREE_FALL_FRACTION * sqrt(3 * PI / (32 * density)));
  clock.time += clock.dt;
}
