// The step being computed, counting from 1. It is 0 during set-up.
fn clock_step() -> u32 { return __step(); }

// The run's --seed.
fn clock_seed() -> u32 { return __seed(); }
