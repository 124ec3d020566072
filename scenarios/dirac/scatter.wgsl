// The serial code's way to the even sites: each odd site adds to its eight neighbours. In parallel, eight
// invocations then update each even site.

// The same memory as `even`.
@group(0) @binding(7) var<storage, read_write> evenBits: array<array<atomic<u32>, 24>>;

struct Contribution { site: u32, value: Spinor }

fn contribution(oddSite: u32, direction: u32) -> Contribution {
  let site = HALF_VOLUME + oddSite;
  let mu = direction / 2;
  let upwards = direction % 2 == 0;
  let neighbour = select(neighbours[site].down[mu], neighbours[site].up[mu], upwards);
  return Contribution(neighbour, hop(spinors[site], 8 * oddSite + direction, mu, upwards));
}

@compute @workgroup_size(64)
fn startEven(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < HALF_VOLUME) { even[id.x] = localTerm(id.x); }
}

// A race: updates get lost.
@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= HALF_VOLUME) { return; }
  for (var direction = 0u; direction < 8; direction++) {
    let term = contribution(id.x, direction);
    even[term.site] = add(even[term.site], term.value);
  }
}

fn addAtomically(site: u32, index: u32, value: f32) {
  var seen = atomicLoad(&evenBits[site][index]);
  loop {
    let attempt = atomicCompareExchangeWeak(&evenBits[site][index], seen, bitcast<u32>(bitcast<f32>(seen) + value));
    if (attempt.exchanged) { break; }
    seen = attempt.old_value;
  }
}

// No race, but the order of the additions sets the last bits.
@compute @workgroup_size(64)
fn scatterAtomically(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= HALF_VOLUME) { return; }
  for (var direction = 0u; direction < 8; direction++) {
    var term = contribution(id.x, direction);
    for (var index = 0u; index < 24; index++) {
      addAtomically(term.site, index, term.value[index / 6][index / 2 % 3][index % 2]);
    }
  }
}
