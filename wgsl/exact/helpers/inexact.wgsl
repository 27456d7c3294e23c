fn fadd(a: u32, b: u32) -> u32 { return U(F(a) + F(b)); }
fn fsub(a: u32, b: u32) -> u32 { return U(F(a) - F(b)); }
fn fmul(a: u32, b: u32) -> u32 { return U(F(a) * F(b)); }
fn fdiv(a: u32, b: u32) -> u32 { return U(F(a) / F(b)); }
fn fsqrt(a: u32) -> u32 { return U(sqrt(F(a))); }
fn fmin(a: u32, b: u32) -> u32 { return U(min(F(a), F(b))); }
fn fmax(a: u32, b: u32) -> u32 { return U(max(F(a), F(b))); }
fn ffloor(a: u32) -> u32 { return U(floor(F(a))); }
fn fceil(a: u32) -> u32 { return U(ceil(F(a))); }
fn ftrunc(a: u32) -> u32 { return U(trunc(F(a))); }
fn fround(a: u32) -> u32 { return U(round(F(a))); }
fn stof(a: u32) -> u32 { return U(f32(I(a))); }
fn utof(a: u32) -> u32 { return U(f32(a)); }
fn ftos(a: u32) -> u32 { return W(i32(F(a))); }
fn ftou(a: u32) -> u32 { return u32(F(a)); }
