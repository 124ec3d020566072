// The Wilson-Dirac operator with a clover term, in openQCD's layout: even sites first, and all links kept at the odd
// sites. The host declares HALF_VOLUME, the number of sites of each parity.

// Three complex numbers, one for each colour.
alias Colours = mat3x2f;
alias Spinor = array<Colours, 4>;
// An SU(3) matrix, row by row.
alias Link = array<Colours, 3>;

// For each site and direction, the number of a neighbour among the sites of the other parity.
struct Neighbours { up: array<u32, 4>, down: array<u32, 4> }

@group(0) @binding(0) var<uniform> twistedMass: f32;
@group(0) @binding(1) var<storage, read> spinors: array<Spinor>;
// For odd site x: U(x, mu) at 8 x + 2 mu, and U(x - mu, mu) after it.
@group(0) @binding(2) var<storage, read> links: array<Link>;
// Two Hermitian 6x6 blocks for each site: the real diagonal, then the upper triangle row by row.
@group(0) @binding(3) var<storage, read> clover: array<array<f32, 36>>;
@group(0) @binding(4) var<storage, read> neighbours: array<Neighbours>;
@group(0) @binding(5) var<storage, read_write> odd: array<Spinor>;
@group(0) @binding(6) var<storage, read_write> even: array<Spinor>;

// The matrix that multiplies by the complex number z. Its transpose multiplies by the conjugate.
fn times(z: vec2f) -> mat2x2f {
  return mat2x2f(z.x, z.y, -z.y, z.x);
}

fn add(a: Spinor, b: Spinor) -> Spinor {
  return Spinor(a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]);
}

fn rowTimes(row: Colours, v: Colours) -> vec2f {
  return times(row[0]) * v[0] + times(row[1]) * v[1] + times(row[2]) * v[2];
}

fn transport(u: Link, v: Colours, adjoint: bool) -> Colours {
  if (!adjoint) { return Colours(rowTimes(u[0], v), rowTimes(u[1], v), rowTimes(u[2], v)); }
  let conjugate = mat2x2f(1, 0, 0, -1);
  return times(v[0]) * (conjugate * u[0]) + times(v[1]) * (conjugate * u[1]) + times(v[2]) * (conjugate * u[2]);
}

// -1/2 (1 - gamma_mu) U s from the site ahead, or -1/2 (1 + gamma_mu) U^H s from the site behind.
// Either projector has rank 2, so only two of the four spins need the link.
fn hop(s: Spinor, link: u32, mu: u32, fromBehind: bool) -> Spinor {
  let crossed = mu == 1 || mu == 2;
  let phase = select(vec2f(1, 0), vec2f(0, 1), mu % 2 == 1) * select(1.0, -1.0, fromBehind);
  let first = times(phase);
  let second = times(select(phase, -phase, mu >= 2));
  var partners = array(s[2], s[3]);
  if (crossed) { partners = array(s[3], s[2]); }
  let u = links[link];
  let a = -0.5 * transport(u, s[0] + first * partners[0], fromBehind);
  let b = -0.5 * transport(u, s[1] + second * partners[1], fromBehind);
  if (crossed) { return Spinor(a, b, transpose(second) * b, transpose(first) * a); }
  return Spinor(a, b, transpose(first) * a, transpose(second) * b);
}

// (M + i mu_t gamma_5) s.
fn localTerm(site: u32) -> Spinor {
  var result = Spinor();
  for (var half = 0u; half < 2; half++) {
    let block = 2 * site + half;
    var entry = 6u;
    for (var row = 0u; row < 6; row++) {
      let own = spinors[site][2 * half + row / 3][row % 3];
      var sum = times(vec2f(clover[block][row], select(twistedMass, -twistedMass, half == 1))) * own;
      for (var column = row + 1; column < 6; column++) {
        let upper = times(vec2f(clover[block][entry], clover[block][entry + 1]));
        sum += upper * spinors[site][2 * half + column / 3][column % 3];
        result[2 * half + column / 3][column % 3] += transpose(upper) * own;
        entry += 2;
      }
      result[2 * half + row / 3][row % 3] += sum;
    }
  }
  return result;
}

@compute @workgroup_size(64)
fn gatherOdd(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= HALF_VOLUME) { return; }
  let site = HALF_VOLUME + id.x;
  var sum = localTerm(site);
  for (var mu = 0u; mu < 4; mu++) {
    sum = add(sum, hop(spinors[neighbours[site].up[mu]], 8 * id.x + 2 * mu, mu, false));
    sum = add(sum, hop(spinors[neighbours[site].down[mu]], 8 * id.x + 2 * mu + 1, mu, true));
  }
  odd[id.x] = sum;
}

// Each even site collects its own eight terms, in a fixed order.
@compute @workgroup_size(64)
fn gatherEven(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= HALF_VOLUME) { return; }
  var sum = localTerm(id.x);
  for (var mu = 0u; mu < 4; mu++) {
    let ahead = neighbours[id.x].up[mu];
    let behind = neighbours[id.x].down[mu];
    sum = add(sum, hop(spinors[HALF_VOLUME + ahead], 8 * ahead + 2 * mu + 1, mu, false));
    sum = add(sum, hop(spinors[HALF_VOLUME + behind], 8 * behind + 2 * mu, mu, true));
  }
  even[id.x] = sum;
}
