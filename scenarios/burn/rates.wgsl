// The reactions of primordial gas up to 5500 K, with rate coefficients in cm^3/s. They follow the primordial_chem
// network of AMReX-Astro Microphysics and KROME (Grassi et al. 2014).
// network.ts reads each reaction from the comment on the line before its rate.

const LN10 = 2.302585092994046;

var<private> k: array<f32, REACTIONS>;

// Keeps results inside the range of the float type, which WGSL does not do.
fn safeExp(x: f32) -> f32 {
  if (x < -EXPONENT_LIMIT) { return 0; }
  return platformExp(min(x, EXPONENT_LIMIT));
}

fn exp10(x: f32) -> f32 { return safeExp(LN10 * x); }

fn log10(x: f32) -> f32 { return log(x) * (1 / LN10); }

fn quadratic(x: f32, c0: f32, c1: f32, c2: f32) -> f32 { return c0 + x * (c1 + x * c2); }

fn cubic(x: f32, c0: f32, c1: f32, c2: f32, c3: f32) -> f32 { return c0 + x * quadratic(x, c1, c2, c3); }

fn quintic(x: f32, c0: f32, c1: f32, c2: f32, c3: f32, c4: f32, c5: f32) -> f32 {
  return cubic(x, c0, c1, c2, quadratic(x, c3, c4, c5));
}

fn octic(x: f32, c0: f32, c1: f32, c2: f32, c3: f32, c4: f32, c5: f32, c6: f32, c7: f32, c8: f32) -> f32 {
  return quintic(x, c0, c1, c2, c3, c4, cubic(x, c5, c6, c7, c8));
}

// Martin et al. 1996: each fit blends a low-density and a high-density form. `excess` is log10(nH / critical density).
fn blendByDensity(low: f32, lowBarrier: f32, high: f32, highBarrier: f32, excess: f32, shift: f32, power: f32) -> f32 {
  let prefactor = high + (low - high) * (1 - 1 / (1 + exp10(power * excess)));
  return exp10(prefactor + highBarrier + (lowBarrier - highBarrier) * (1 - 1 / (1 + exp10(power * (excess - shift)))));
}

fn dissociationByAtoms(T: f32, l: f32, logDensity: f32) -> f32 {
  let slow = safeExp(-T / 1850);
  let fast = safeExp(-T / 440);
  let collisional = blendByDensity(
    cubic(l, -178.4239, -68.42243, 43.20243, -4.633167) + 69.70086 * log10(1 + 40870.38 / T), -23705.7 / T,
    quadratic(l, 128.8953, -53.91334, 5.315517) - 19.73427 * log10(1 + 16780.95 / T), -25786.11 / T,
    logDensity - quadratic(l, 14.82123, -4.890915, 0.474903) + 133.8283 / T, -1.164408,
    0.8227443 + 0.5864073 * slow - 2.056313 * fast);
  let tunnelling = blendByDensity(
    cubic(l, -142.7664, 42.70741, -2.027365, -0.2582097) + 21.36094 * log10(1 + 27535.31 / T), -21467.79 / T,
    quadratic(l, 60.34928, -27.43096, 2.67615) - 11.28215 * log10(1 + 14254.55 / T), -23125.2 / T,
    logDensity - quadratic(l, 9.305564, -2.464009, 0.1985955) - 743.06 / T, -1.174242,
    0.7502286 + 0.2358848 * slow + 2.937507 * fast);
  return collisional + tunnelling;
}

// Omukai 2001.
fn dissociationByMolecules(T: f32, lnT: f32, logDensity: f32) -> f32 {
  let low = log(1.18e-10) - 69500 / T;
  let high = log(8.125e-8 * (1 - safeExp(-6000 / T))) - 0.5 * lnT - 52000 / T;
  let weight = 1 / (1 + exp10(logDensity - quadratic(lnT / LN10 - 4, 4.845, -1.3, 1.62)));
  return safeExp(high + weight * (low - high));
}

// A power of T is written as an exponential of ln T, so that one logarithm serves them all.
// The three-body rates include one factor of nH, the number density of hydrogen nuclei.
fn findRates(T: f32, nH: f32) {
  let lnT = log(T);
  let l = lnT / LN10;
  let lnEv = lnT + log(8.617343e-5);
  let ln300 = lnT - log(300.0);
  let root = sqrt(T);
  let logDensity = log10(nH);

  // H + E -> Hp + E + E
  k[0] = safeExp(octic(lnEv, -32.71396786, 13.536556, -5.73932875, 1.56315498, -0.2877056, 3.48255977e-2,
    -2.63197617e-3, 1.11954395e-4, -2.03914985e-6));
  // Hp + E -> H
  k[1] = 3.92e-13 * safeExp(-0.6353 * lnEv);
  // HE + E -> HEp + E + E
  k[2] = safeExp(octic(lnEv, -44.09864886, 23.91596563, -10.7532302, 3.05803875, -0.56851189, 6.79539123e-2,
    -5.0090561e-3, 2.06723616e-4, -3.64916141e-6));
  // HEp + E -> HE
  k[3] = k[1];
  // HEp + E -> HEpp + E + E
  k[4] = safeExp(octic(lnEv, -68.7104099, 43.93347633, -18.4806699, 4.70162649, -0.76924663, 8.113042e-2,
    -5.32402063e-3, 1.97570531e-4, -3.16558106e-6));
  let s = root / sqrt(9.37);
  // HEpp + E -> HEp
  k[5] = 1.891e-10 / s * safeExp(-0.2476 * log(1 + s) - 1.7524 * log(1 + root / sqrt(2.774e6)));
  // H + E -> Hm
  k[6] = 1.4e-18 * safeExp(0.928 * lnT - T / 16200);
  // Hm + H -> H2 + E
  k[7] = 1.35e-9 * (safeExp(0.098493 * lnT) + 0.32852 * safeExp(0.5561 * lnT) + 2.771e-7 * safeExp(2.1826 * lnT))
    / (1 + 6.191e-3 * safeExp(1.0461 * lnT) + 8.9712e-11 * safeExp(3.0424 * lnT) + 3.2576e-14 * safeExp(3.7741 * lnT));
  // H + Hp -> H2p
  k[8] = exp10(cubic(l, -18.2, -3.194, 1.786, -0.2072));
  // H2p + H -> H2 + Hp
  k[9] = 6e-10;
  // Savin et al. 2004, expanded about ln T = 8: as published, the terms cancel to one part in 100000.
  // H2 + Hp -> H2p + H
  k[10] = safeExp(-21237.15 / T) * max(0, octic(lnT - 8, 2.565867526e-10, 1.381046656e-11, -1.876520704e-11,
    -1.3187248e-12, -5.4123456e-12, -3.1994192e-13, 1.60327092e-12, 3.5311932e-13, 0));
  // H2 + E -> H + H + E
  k[11] = 4.38e-10 * safeExp(0.35 * lnT - 102000 / T);
  // H2 + E -> H + Hm
  k[12] = 35.5 * safeExp(-2.28 * lnT - 46707 / T);
  // H2 + H -> H + H + H
  k[13] = dissociationByAtoms(T, l, logDensity);
  // H2 + H2 -> H2 + H + H
  k[14] = dissociationByMolecules(T, lnT, logDensity);
  // Hm + E -> H + E + E
  k[15] = safeExp(octic(lnEv, -18.01849334, 2.3608522, -0.2827443, 1.62331664e-2, -3.36501203e-2, 1.17832978e-2,
    -1.6561947e-3, 1.0682752e-4, -2.63128581e-6));
  // Hm + H -> H + H + E
  k[16] = safeExp(select(-20.37260896 + lnEv * octic(lnEv, 1.13944933, -0.14210135, 8.4644554e-3, -1.4327641e-3,
    2.0122503e-4, 8.6639632e-5, -2.5850097e-5, 2.4555012e-6, -8.0683825e-8), log(2.56e-9) + 1.78186 * lnEv, T <= 1160));
  // Hm + Hp -> H + H
  k[17] = 2.96e-6 / root - 1.73e-9 + 2.5e-10 * root - 7.77e-13 * T;
  // Hm + Hp -> H2p + E
  k[18] = 1e-8 * safeExp(-0.4 * lnT);
  // H2p + E -> H + H
  k[19] = quintic(T, 4.2278e-8, -2.3088e-11, 7.3428e-15, -7.5474e-19, 3.3468e-23, -5.528e-28);
  // H2p + Hm -> H2 + H
  k[20] = 5e-6 / root;
  // H + H + H -> H2 + H
  k[21] = (6e-32 / sqrt(root) + 2e-31 / root) * nH;
  // H + H + H2 -> H2 + H2
  k[22] = k[21] / 8;
  // HEp + H -> HE + Hp
  k[23] = 1.2e-15 * safeExp(0.25 * ln300);
  // HE + Hp -> HEp + H
  k[24] = 1.26e-9 * safeExp(-0.75 * lnT - 127500 / T);
  // Dp + E -> D
  k[25] = 3.6e-12 * safeExp(-0.75 * ln300);
  // Hp + D -> H + Dp
  k[26] = 2e-10 * safeExp(0.402 * lnT - 37.1 / T) - 3.31e-17 * safeExp(1.48 * lnT);
  // H + Dp -> Hp + D
  k[27] = 2.06e-10 * safeExp(0.396 * lnT - 33 / T) + 2.03e-9 * safeExp(-0.332 * lnT);
  // H2 + Dp -> HD + Hp
  k[28] = 1e-9 * quadratic(l, 0.417, 0.846, -0.137);
  // HD + Hp -> H2 + Dp
  k[29] = 1e-9 * safeExp(-457 / T);
  // H2 + D -> HD + H
  k[30] = safeExp(select(log(3.17e-10) - 5207 / T,
    LN10 * quintic(l, -56.4737, 5.88886, 7.19692, 2.25069, -2.16903, 0.317887), T <= 1167.48));
  // HD + H -> H2 + D
  k[31] = select(0, 5.25e-11 * safeExp((173900 / T - 4430) / T), T > 200);
  // H + D -> HD
  k[32] = 1e-25;
  // D + E -> Dm
  k[33] = 3e-16 * safeExp(0.95 * ln300 - T / 9320);
  // Hm + D -> HD + E
  k[34] = 1.5e-9 * safeExp(-0.1 * ln300);
  // Dm + H -> HD + E
  k[35] = k[34];
  // Hm + D -> Dm + H
  k[36] = 6.4e-9 * safeExp(0.41 * ln300);
  // Dm + H -> Hm + D
  k[37] = k[36];
  // Dm + Hp -> D + H
  k[38] = 4.6e-8 * sqrt(300.0) / root;
  // Dm + Dp -> D + D
  k[39] = 5.7e-8 * sqrt(300.0) / root;
  // Hp + D -> HDp
  k[40] = exp10(cubic(l, -19.38, -1.523, 1.118, -0.1269));
  // H + Dp -> HDp
  k[41] = k[40];
  // HDp + H -> HD + Hp
  k[42] = 6.4e-10;
  // HDp + E -> H + D
  k[43] = 7.2e-8 / root;
}
