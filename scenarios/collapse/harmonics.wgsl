// Spherical harmonics up to degree ORDER, as polynomials, which need no angles.

const MOMENT_COUNT = (ORDER + 1) * (ORDER + 1);

// r^l P_l^m(cos theta) times cos(m phi) and sin(m phi). Degree l starts at index l^2, with m = 0; a cosine and a
// sine follow for each m from 1 to l.
fn solidHarmonics(p: vec3f, scale: f32) -> array<f32, MOMENT_COUNT> {
  var values = array<f32, MOMENT_COUNT>();
  let radiusSquared = dot(p, p);
  var sectoral = vec2f(scale, 0);
  for (var m = 0; m <= ORDER; m++) {
    var previous = vec2f();
    var current = sectoral;
    for (var l = m; l <= ORDER; l++) {
      if (l > m) {
        let next = (f32(2 * l - 1) * p.z * current - f32(l + m - 1) * radiusSquared * previous) / f32(l - m);
        previous = current;
        current = next;
      }
      values[l * l + max(2 * m - 1, 0)] = current.x;
      if (m > 0) { values[l * l + 2 * m] = current.y; }
    }
    sectoral = -f32(2 * m + 1) * vec2f(sectoral.x * p.x - sectoral.y * p.y, sectoral.x * p.y + sectoral.y * p.x);
  }
  return values;
}
