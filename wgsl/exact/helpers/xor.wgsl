// Every result passes through an integer operation that the driver cannot remove.
// So does one operand of a sum, or x - x would become 0.

fn rounded_add(a: u32, b: u32) -> u32 { return U(F(a) + F(b ^ K.two ^ 2u)) ^ K.zero; }
fn rounded_sub(a: u32, b: u32) -> u32 { return U(F(a) - F(b ^ K.two ^ 2u)) ^ K.zero; }
fn rounded_mul(a: u32, b: u32) -> u32 { return U(F(a) * F(b)) ^ K.zero; }

fn ordered(a: u32, b: u32) -> bool { return !is_nan(a) & !is_nan(b); }
fn both_zero(a: u32, b: u32) -> bool { return ((a | b) & 0x7fffffffu) == 0u; }
fn feq(a: u32, b: u32) -> bool { return ordered(a, b) & ((a == b) | both_zero(a, b)); }
fn flt(a: u32, b: u32) -> bool { return ordered(a, b) & (rank(a) < rank(b)) & !both_zero(a, b); }
fn fle(a: u32, b: u32) -> bool { return ordered(a, b) & ((rank(a) <= rank(b)) | both_zero(a, b)); }
