// An fma with an unseen 1 or -0 rounds once, and leaves the driver nothing to fuse or regroup.

fn rounded_add(a: u32, b: u32) -> u32 { return U(fma(F(a), one, F(b))); }
fn rounded_sub(a: u32, b: u32) -> u32 { return U(fma(-F(b), one, F(a))); }
fn rounded_mul(a: u32, b: u32) -> u32 { return U(fma(F(a), F(b), negative_zero)); }
