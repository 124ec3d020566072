// Heating and cooling. Energies are divided by Boltzmann's constant, so they are in kelvin per hydrogen nucleus.

const BOLTZMANN = 1.3806488e-16;
const KELVIN_PER_EV = 1.60217646e-12 / BOLTZMANN;
const BINDING_ENERGY = 4.48 * KELVIN_PER_EV;

fn particleCount() -> f32 {
  var count = 0.0;
  for (var species = 0; species < SPECIES; species++) { count += y[species]; }
  return count;
}

// The factor is the proton's mass in atomic mass units, which the original equation of state carries.
fn heatCapacity() -> f32 {
  return 1.00728 * (1.5 * particleCount() + y[H2] + y[H2p] + y[HD] + y[HDp]);
}

// A fit to log10 of a loss in erg/s, as kelvin per second.
fn fromErgs(logarithm: f32) -> f32 { return exp10(logarithm - log(BOLTZMANN) / LN10); }

// Line cooling by one H2 molecule joins a low-density limit (Glover & Abel 2008) to a thermalised one.
fn molecularCooling(T: f32, nH: f32) -> f32 {
  let u = T / 1000;
  let x = log10(u);
  var thermalised = 0.0;
  if (T < 2000) {
    thermalised = (9.5e-22 * exp10(3.76 * x - 0.13 * 0.13 * 0.13 / LN10 / (u * u * u)) / (1 + 0.12 * exp10(2.1 * x))
      + 3e-24 * safeExp(-0.51 / u) + 6.7e-19 * safeExp(-5.86 / u) + 1.6e-18 * safeExp(-11.7 / u)) / BOLTZMANN;
  } else {
    thermalised = fromErgs(octic(x, -20.584225, 5.0194035, -1.5738805, -4.7155769, 2.4714161, 5.471075, -3.9467356,
      -2.2148338, 1.8161874));
  }
  var byAtoms = quintic(x, -24.311209, 4.6450521, -3.7209846, 5.9369081, -5.5108047, 1.5538288);
  if (T <= 1000) { byAtoms = quintic(x, -24.311209, 3.5692468, -11.33286, -27.850082, -21.328264, -4.2519023); }
  if (T <= 100) { byAtoms = quintic(x, -16.818342, 37.383713, 58.145166, 48.656103, 20.159831, 3.847961); }
  let thin = nH * (y[H] * fromErgs(byAtoms)
    + y[H2] * fromErgs(quintic(x, -23.962112, 2.0943374, -0.77151436, 0.43693353, -0.14913216, -0.033638326))
    + y[HE] * fromErgs(quintic(x, -23.689237, 2.1892372, -0.81520438, 0.29036281, -0.16596184, 0.19191375))
    + y[Hp] * fromErgs(quintic(x, -22.089523, 1.5714711, 0.015391166, -0.23619985, -0.51002221, 0.3216873)));
  return thin / (1 + thin / thermalised);
}

fn continuumCooling(T: f32, nH: f32, n: f32, density: f32) -> f32 {
  if (density < 1e-12) { return 0; }
  let opacity = exp10(2.14989 + 1.000042 * log10(density));
  let depthSquared = opacity * opacity * (3.14159265358979 * BOLTZMANN / 6.674e-8) * T * n;
  return (4 * 5.670373e-5 / BOLTZMANN) * (density / nH) * opacity * (T * T) * (T * T) / max(1, depthSquared);
}

// Compression less radiation, in kelvin per second.
fn netHeating(T: f32, nH: f32, density: f32, freeFallTime: f32) -> f32 {
  let particles = particleCount();
  let n = nH * particles;
  let escape = min(1, exp10(-0.45 * log10(n / 8e9)));
  let compton = (5.65e-36 * 31 * 31 * 31 * 31 / BOLTZMANN) * (T - 84.63) * y[E];
  let lymanAlpha = (7.5e-19 / BOLTZMANN) * safeExp(-118348 / T) * nH * y[E] * y[H] / (1 + sqrt(T / 1e5));
  return particles * T / freeFallTime - y[H2] * escape * molecularCooling(T, nH)
    - continuumCooling(T, nH, n, density) - compton - lymanAlpha;
}

// The share of the heat of H2 formation that is radiated away. As in the original, number densities weight the
// collision partners.
fn radiatedShare(T: f32, nH: f32) -> f32 {
  let collisions = 1.6 * y[H] * safeExp(-160000 / (T * T)) + 1.4 * y[H2] * safeExp(-12000 / (T + 1200));
  let critical = 1e6 / (sqrt(T) * nH * collisions);
  return critical / (critical + nH);
}
