// The entry points. One invocation burns one zone.

struct Zone { unknowns: array<f32, UNKNOWNS> }
struct Tally { retries: i32, failed: i32 }
struct Step { dt: f32, nH: f32, density: f32, freeFallTime: f32, sample: f32 }

@group(0) @binding(0) var<uniform> conditions: Step;
@group(0) @binding(1) var<storage, read> startTemperatures: array<f32>;
@group(0) @binding(2) var<storage, read_write> zones: array<Zone>;
@group(0) @binding(3) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(4) var<storage, read_write> temperatures: array<f32>;
@group(0) @binding(5) var<storage, read_write> densities: array<array<f32, SPECIES>>;
@group(0) @binding(6) var<storage, read_write> history: array<array<f32, SAMPLES>>;

// The planted fault: a compiler whose fast `exp` holds log2(e) only to half precision.
fn platformExp(x: f32) -> f32 {
  if (COARSE_EXP) { return exp2(1.4423828125 * x); }
  return exp(x);
}

@compute @workgroup_size(32)
fn initialise(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&zones)) { return; }
  startZone(startTemperatures[id.x % arrayLength(&startTemperatures)]);
  zones[id.x].unknowns = z;
}

@compute @workgroup_size(32)
fn burn(@builtin(global_invocation_id) id: vec3u) {
  let zone = id.x;
  if (zone >= arrayLength(&zones) || tallies[zone].failed != 0) { return; }
  z = zones[zone].unknowns;
  retries = tallies[zone].retries;
  let succeeded = advance(conditions.dt, conditions.nH, conditions.density, conditions.freeFallTime);
  tallies[zone] = Tally(retries, i32(!succeeded));
  if (!succeeded) { return; }

  zones[zone].unknowns = z;
  temperatures[zone] = temperature;
  history[zone][i32(conditions.sample)] = temperature;
  for (var species = 0; species < SPECIES; species++) { densities[zone][species] = numberDensity(species); }
}
