// What one cell adds to each multipole moment. Moment 0 is the mass.

@group(0) @binding(0) var<storage, read> state: array<PackedGas>;

fn terms(index: u32) -> array<f32, MOMENT_COUNT> {
  return solidHarmonics(cellCentre(cellAt(i32(index), SIZE)), state[index].density * CELL_VOLUME);
}
