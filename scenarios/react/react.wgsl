// Carbon burning, C12 + C12 -> Mg24, in independent zones at a fixed density and temperature (cgs units).
// Rates span 60 decades, so they are built from logarithms. The host declares SIZE and DT.

const CHARGES = vec3f(6, 8, 12);
const MASSES = vec3f(12, 16, 24);
const ERGS_PER_GRAM_BURNT = 5.600982e17;
const LEAST_MASS_FRACTION = 1e-10;

// Mass fractions of carbon, oxygen and magnesium for each zone.
@group(0) @binding(0) var<storage, read> composition: array<array<f32, 3>>;
@group(0) @binding(1) var<storage, read_write> density: array<f32>;
@group(0) @binding(2) var<storage, read_write> temperature: array<f32>;
@group(0) @binding(3) var<storage, read_write> Xnew: array<array<f32, 3>>;
@group(0) @binding(4) var<storage, read_write> Xold: array<array<f32, 3>>;
@group(0) @binding(5) var<storage, read_write> wdot: array<array<f32, 3>>;
@group(0) @binding(6) var<storage, read_write> rho_Hnuc: array<f32>;

fn logSpaced(low: f32, high: f32, index: u32) -> f32 {
  return low * pow(high / low, f32(index) / (SIZE - 1));
}

// Zero where the result would be subnormal, which some devices keep and others flush.
fn safeExp(x: f32) -> f32 {
  return select(exp(max(x, -87)), 0, x < -87);
}

// Caughlan & Fowler 1988.
fn logRate(T: f32) -> f32 {
  let T9 = T / 1e9;
  let Ta = T9 / (1 + 0.0396 * T9);
  return log(4.27e26) + 5.0 / 6.0 * log(Ta) - 1.5 * log(T9) - 84.165 * pow(Ta, -1.0 / 3.0) - 2.12e-3 * T9 * T9 * T9;
}

// The logarithm of the factor by which the plasma's screening speeds up the reaction.
fn screening(rho: f32, T: f32, X: vec3f) -> f32 {
  const PAIR_COUPLING = 36 / pow(6.0, 1.0 / 3.0);
  let Y = X / MASSES;
  let weak = 36 * 1.88e8 * sqrt(rho * dot(CHARGES * CHARGES + CHARGES, Y)) / (T * sqrt(T));

  let tau = 4248.719 / 3 * pow(7776 / T, 1.0 / 3.0);
  let coupling = min(PAIR_COUPLING * 2.27493e5 * pow(rho * dot(CHARGES, Y), 1.0 / 3.0) / T, 1.6 * tau);
  let plasma = coupling / PAIR_COUPLING;
  let b = coupling / tau;
  let classical = 0.896434 * (pow(12.0, 5.0 / 3.0) - 2 * pow(6.0, 5.0 / 3.0)) * plasma
    - 3.4474 * (pow(12.0, 5.0 / 12.0) - 2 * pow(6.0, 5.0 / 12.0)) * sqrt(sqrt(plasma))
    - 0.5551 * (log(plasma) + 5.0 / 3.0 * log(3.0)) - 2.996;
  let quantum = tau * (5.0 / 32.0 - b * (0.014 + 0.0128 * b)) + coupling * b * (0.0055 - b * (0.0098 - 0.0048 * b));
  let strong = classical - b * b * b * quantum + log(max(0.77, 1 - 0.0562 * b * b * b));
  return max(0, mix(weak, strong, saturate((coupling - 0.3) / 0.5)));
}

@compute @workgroup_size(8, 8)
fn burn(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= SIZE || id.y >= SIZE) { return; }
  let zone = id.x + SIZE * (id.y + SIZE * id.z);
  let rho = logSpaced(1e8, 2e9, id.x);
  let T = logSpaced(5e7, 7e8, id.y);
  let given = composition[zone];
  let X = max(vec3f(given[0], given[1], given[2]), vec3f(LEAST_MASS_FRACTION));

  // dX/dt = -k X^2 has an exact solution. The amount burnt is kept apart, since Xnew - Xold would lose its digits.
  let logKX = log(rho * X.x / 12) + screening(rho, T, X) + logRate(T);
  let logBurnRate = logKX + log(X.x / (1 + safeExp(logKX) * DT));
  let burnRate = safeExp(logBurnRate);

  density[zone] = rho;
  temperature[zone] = T;
  Xold[zone] = array(X.x, X.y, X.z);
  Xnew[zone] = array(X.x - burnRate * DT, X.y, X.z + burnRate * DT);
  wdot[zone] = array(-burnRate, 0, burnRate);
  rho_Hnuc[zone] = safeExp(logBurnRate + log(rho * ERGS_PER_GRAM_BURNT));
}
