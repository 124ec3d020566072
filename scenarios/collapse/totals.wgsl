// What one cell adds to the mass and to the kinetic, internal, gravitational and total energy.

@group(0) @binding(0) var<storage, read> state: array<PackedGas>;
@group(0) @binding(1) var<storage, read> potential: array<f32>;

fn terms(index: u32) -> array<f32, 5> {
  let gas = unpack(state[index]);
  let mass = gas.density * CELL_VOLUME;
  let kinetic = kineticEnergy(gas) * CELL_VOLUME;
  let energy = gas.flow.w * CELL_VOLUME;
  let gravitational = 0.5 * mass * potential[index];
  return array(mass, kinetic, energy - kinetic, gravitational, energy + gravitational);
}
