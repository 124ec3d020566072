// OpenCL twins of the kernels in bench/kernels, for Oclgrind. Arguments are the bindings in order; SIZE is defined.

typedef struct { float a; uint count; } Params;

kernel void element_wise(constant Params* params, global const float* x, global float* y) {
  uint i = get_global_id(0);
  if (i < params->count) y[i] = params->a * x[i] + y[i];
}

kernel void stencil(constant uint* edge, global const float* before, global float* after) {
  uint n = *edge, x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  uint i = x + n * (y + n * z);
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) {
    after[i] = before[i];
    return;
  }
  float neighbours = before[i - 1] + before[i + 1] + before[i - n] + before[i + n] + before[i - n * n] + before[i + n * n];
  after[i] = before[i] + 0.125f * (neighbours - 6.0f * before[i]);
}

kernel void tree_sum(global const float* values, global float* sums) {
  local float partial[256];
  uint lane = get_local_id(0);
  partial[lane] = values[get_global_id(0)];
  for (uint stride = 128; stride > 0; stride >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0) sums[get_group_id(0)] = partial[0];
}

kernel void matrix_product(constant uint* edge, global const float* a, global const float* b, global float* c) {
  local float tileA[256], tileB[256];
  uint n = *edge, column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (uint start = 0; start < n; start += 16) {
    tileA[16 * y + x] = a[n * row + start + x];
    tileB[16 * y + x] = b[n * (start + y) + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; k++) sum += tileA[16 * y + k] * tileB[16 * k + x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[n * row + column] = sum;
}

kernel void scan(global const uint* values, global uint* sums) {
  local uint running[256];
  uint lane = get_local_id(0), sum = values[get_global_id(0)];
  for (uint reach = 1; reach < 256; reach <<= 1) {
    running[lane] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane >= reach) sum += running[lane - reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sums[get_global_id(0)] = sum;
}

#define GAMMA (5.0f / 3.0f)
#define INLINE static inline __attribute__((always_inline))

typedef struct { float density; float4 flow; } Gas;

INLINE int along(int3 cell, int3 axis) { return cell.x * axis.x + cell.y * axis.y + cell.z * axis.z; }

INLINE Gas moving_flux(Gas gas, float3 normal, float wave_speed) {
  float3 u = gas.flow.xyz;
  float pressure = gas.flow.w, speed = dot(u, normal), mass = gas.density * (speed - wave_speed);
  float energy = pressure * (1 / (GAMMA - 1)) * (speed - wave_speed) + 0.5f * mass * dot(u, u) + pressure * speed;
  return (Gas){mass, (float4)(mass * u + pressure * normal, energy)};
}

INLINE Gas hll_flux(Gas left, Gas right, float3 normal) {
  float left_speed = dot(left.flow.xyz, normal), right_speed = dot(right.flow.xyz, normal);
  float left_sound = sqrt(GAMMA * left.flow.w / left.density), right_sound = sqrt(GAMMA * right.flow.w / right.density);
  float slowest = fmin(0, fmin(left_speed - left_sound, right_speed - right_sound));
  float fastest = fmax(0, fmax(left_speed + left_sound, right_speed + right_sound));
  Gas a = moving_flux(left, normal, slowest), b = moving_flux(right, normal, fastest);
  float wa = fastest / (fastest - slowest), wb = slowest / (slowest - fastest);
  return (Gas){wa * a.density + wb * b.density, wa * a.flow + wb * b.flow};
}

INLINE Gas face_value(global const float* profiles, int3 cell, int3 axis, float side) {
  global const float* value = profiles + 20 * (cell.x + SIZE * (cell.y + SIZE * cell.z));
  global const float* slope = value + 5 * along(axis, (int3)(1, 2, 3));
  return (Gas){value[0] + side * slope[0], vload4(0, value + 1) + side * vload4(0, slope + 1)};
}

INLINE void store_face(global float* fluxes, int3 cell, int3 axis, Gas gas) {
  global float* face = fluxes + 5 * (cell.x + (SIZE + 1) * (cell.y + (SIZE + 1) * (cell.z + (SIZE + 1) * (axis.y + 2 * axis.z))));
  face[0] = gas.density;
  vstore4(gas.flow, 0, face + 1);
}

INLINE void store_fluxes(global const float* profiles, global float* fluxes, int3 cell, int3 axis) {
  int position = along(cell, axis);
  Gas right = face_value(profiles, cell, axis, -0.5f);
  Gas left = face_value(profiles, cell - axis * min(position, 1), axis, 0.5f);
  store_face(fluxes, cell, axis, hll_flux(left, right, convert_float3(axis)));
  if (position == SIZE - 1) store_face(fluxes, cell + axis, axis, moving_flux(right, convert_float3(axis), 0));
}

kernel void flux(global const float* profiles, global float* fluxes) {
  int3 cell = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  store_fluxes(profiles, fluxes, cell, (int3)(1, 0, 0));
  store_fluxes(profiles, fluxes, cell, (int3)(0, 1, 0));
  store_fluxes(profiles, fluxes, cell, (int3)(0, 0, 1));
}
