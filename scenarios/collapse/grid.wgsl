// The grid and the gas, in units where G = M = R = 1. The host declares SIZE, the number of cells along an edge.

const PI = 3.14159265358979;
const GAMMA = 5.0 / 3.0;
const HALF_WIDTH = 16.0 / 9.0;
const DX = 2.0 * HALF_WIDTH / SIZE;
const CELL_VOLUME = DX * DX * DX;

const X = vec3i(1, 0, 0);
const Y = vec3i(0, 1, 0);
const Z = vec3i(0, 0, 1);

// `flow` is momentum and total energy in conserved form, and velocity and pressure in primitive form.
struct Gas { density: f32, flow: vec4f }

// The same five numbers without padding.
struct PackedGas { density: f32, x: f32, y: f32, z: f32, w: f32 }

struct Clock { time: f32, dt: f32 }

fn pack(gas: Gas) -> PackedGas {
  return PackedGas(gas.density, gas.flow.x, gas.flow.y, gas.flow.z, gas.flow.w);
}

fn unpack(gas: PackedGas) -> Gas {
  return Gas(gas.density, vec4f(gas.x, gas.y, gas.z, gas.w));
}

fn kineticEnergy(conserved: Gas) -> f32 {
  return 0.5 * dot(conserved.flow.xyz, conserved.flow.xyz) / conserved.density;
}

fn cellIndex(cell: vec3i) -> i32 {
  return cell.x + SIZE * (cell.y + SIZE * cell.z);
}

// The place of a cell in a cube of n cells along an edge.
fn cellAt(index: i32, n: i32) -> vec3i {
  return vec3i(index % n, index / n % n, index / (n * n));
}

fn cellCentre(cell: vec3i) -> vec3f {
  return (vec3f(cell) + 0.5) * DX - HALF_WIDTH;
}

// The face on the low side of a cell. Faces are stored axis by axis, each in a cube of SIZE + 1 along an edge.
fn faceIndex(cell: vec3i, axis: vec3i) -> i32 {
  const EDGE = SIZE + 1;
  return cell.x + EDGE * (cell.y + EDGE * (cell.z + EDGE * (axis.y + 2 * axis.z)));
}
