// One zone's implicit integrator: two-stage, L-stable SDIRK with Newton's method, retried in halves when it fails.
//
// The fastest reactions run 1e10 times in a step, so in f32 their rounding would swamp every slow change. Hence the
// unknowns `z` are sums that those reactions leave exactly alone (see network.ts), and the abundances `y`, per
// hydrogen nucleus, follow from them. The last unknown is the thermal energy less the molecules' binding energy.

const ENERGY = UNKNOWNS - 1;
const STAGE = 1 - 0.5 * 1.4142135623730951;
const NEWTON_TOLERANCE = 1e-3;
const FINEST_PARTS = 64;

// The step's conditions, in cgs units.
var<private> nH: f32;
var<private> density: f32;
var<private> freeFallTime: f32;

var<private> z: array<f32, UNKNOWNS>;
var<private> y: array<f32, SPECIES>;
var<private> temperature: f32;
// What `z` would gain in one stage at the present rates, and the LU factors of 1 less its Jacobian.
var<private> change: array<f32, UNKNOWNS>;
var<private> matrix: array<f32, UNKNOWNS * UNKNOWNS>;
var<private> start: array<f32, UNKNOWNS>;
var<private> base: array<f32, UNKNOWNS>;
var<private> lastY: array<f32, SPECIES>;

fn findState() {
  findAbundances();
  temperature = (z[ENERGY] + BINDING_ENERGY * z[MOLECULES]) / heatCapacity();
}

fn startZone(startTemperature: f32) {
  for (var row = 0; row < ENERGY; row++) { z[row] = FLOOR; }
  z[POSITIVE_CHARGE] = START_IONS;
  z[MOLECULES] = START_MOLECULES;
  findAbundances();
  z[ENERGY] = heatCapacity() * startTemperature - BINDING_ENERGY * z[MOLECULES];
}

fn findChange(T: f32, h: f32) {
  findRates(T, nH);
  for (var reaction = 0; reaction < REACTIONS; reaction++) { k[reaction] *= nH * h; }
  react(radiatedShare(T, nH));
  change[ENERGY] += h * netHeating(T, nH, density, freeFallTime);
}

// Needs no pivoting, since each unknown's own reactions dominate its row; so their scales do not matter either.
fn factorise() {
  for (var pivot = 0; pivot < UNKNOWNS; pivot++) {
    for (var row = pivot + 1; row < UNKNOWNS; row++) {
      let factor = matrix[row * UNKNOWNS + pivot] / matrix[pivot * UNKNOWNS + pivot];
      matrix[row * UNKNOWNS + pivot] = factor;
      if (factor == 0) { continue; }
      for (var column = pivot + 1; column < UNKNOWNS; column++) {
        matrix[row * UNKNOWNS + column] -= factor * matrix[pivot * UNKNOWNS + column];
      }
    }
  }
}

// Temperature enters by a finite difference, over the relative distance `probe`.
fn prepareNewton(h: f32, probe: f32) {
  findChange(temperature * (1 + probe), h);
  for (var row = 0; row < UNKNOWNS; row++) { base[row] = change[row]; }
  findChange(temperature, h);
  differentiateReactions();
  let thermalEnergy = temperature * heatCapacity();
  // Two atoms have a heat capacity of 3, and a molecule one of 2.5.
  let energyPerMolecule = BINDING_ENERGY + 0.5 * temperature;
  for (var row = 0; row < UNKNOWNS; row++) {
    let slope = (base[row] - change[row]) / (probe * thermalEnergy);
    matrix[row * UNKNOWNS + ENERGY] -= slope;
    matrix[row * UNKNOWNS + MOLECULES] -= slope * energyPerMolecule;
    matrix[row * UNKNOWNS + row] += 1;
  }
  factorise();
}

// Takes one Newton step towards z = base + change(z). Returns the largest relative change that it made.
fn improve() -> f32 {
  for (var row = 0; row < UNKNOWNS; row++) {
    var sum = base[row] - z[row] + change[row];
    for (var column = 0; column < row; column++) { sum -= matrix[row * UNKNOWNS + column] * change[column]; }
    change[row] = sum;
  }
  for (var row = ENERGY; row >= 0; row--) {
    var sum = change[row];
    for (var column = row + 1; column < UNKNOWNS; column++) { sum -= matrix[row * UNKNOWNS + column] * change[column]; }
    change[row] = sum / matrix[row * UNKNOWNS + row];
  }
  for (var row = 0; row < ENERGY; row++) { z[row] = max(z[row] + change[row], FLOOR); }
  z[ENERGY] += change[ENERGY];

  let lastTemperature = temperature;
  for (var species = 0; species < SPECIES; species++) { lastY[species] = y[species]; }
  findState();
  var largest = abs(temperature - lastTemperature) / lastTemperature;
  for (var species = 0; species < SPECIES; species++) {
    largest = max(largest, abs(y[species] - lastY[species]) / (y[species] + NEGLIGIBLE));
  }
  return largest;
}

// Advances `z` by dt and returns true, or leaves it alone.
fn tryStep(dt: f32, probe: f32) -> bool {
  findState();
  prepareNewton(STAGE * dt, probe);
  for (var row = 0; row < UNKNOWNS; row++) {
    start[row] = z[row];
    base[row] = z[row];
  }
  var stagesDone = 0;
  var iterations = 0;
  while (iterations < NEWTON_ITERATIONS) {
    iterations++;
    let converged = improve() < NEWTON_TOLERANCE;
    if (!(temperature > 10 && temperature < 5500 && y[H] > FLOOR && y[Hp] > FLOOR)) { break; }
    if (converged) {
      stagesDone++;
      if (stagesDone == 2) { return true; }
      for (var row = 0; row < UNKNOWNS; row++) { base[row] += (1 - STAGE) / STAGE * (z[row] - start[row]); }
      iterations = 0;
    }
    findChange(temperature, STAGE * dt);
  }
  for (var row = 0; row < UNKNOWNS; row++) { z[row] = start[row]; }
  return false;
}

var<private> retries: i32;

// Integrates for dt at a fixed density. Returns false if a 64th of dt, or a second, is still too long a step.
fn advance(dt: f32, newNH: f32, newDensity: f32, newFreeFallTime: f32) -> bool {
  nH = newNH;
  density = newDensity;
  freeFallTime = newFreeFallTime;
  var done = 0;
  var span = FINEST_PARTS;
  var probe = 1e-3;
  while (done < FINEST_PARTS) {
    let h = dt * f32(span) / FINEST_PARTS;
    if (tryStep(h, probe)) {
      done += span;
      while (span < FINEST_PARTS && done % (2 * span) == 0) { span *= 2; }
    } else {
      retries++;
      if (span == 1 || h <= 2) { return false; }
      span /= 2;
      // Some fits jump at a threshold, which may lie on the side just probed.
      probe = -probe;
    }
  }
  return true;
}

fn numberDensity(species: i32) -> f32 { return select(0, nH * y[species], y[species] > NEGLIGIBLE); }
