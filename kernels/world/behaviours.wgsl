// The 26 behaviours. The six that need neighbours are in society.wgsl, and SPLIT is in births.wgsl.

const DRIFT = 0u;
const ORBIT = 1u;
const PULSE = 2u;
const SWARM = 3u;
const FLEE = 4u;
const HUNT = 5u;
const SPLIT = 6u;
const COIL = 7u;
const SPIRAL = 8u;
const EXPAND = 9u;
const ZIGZAG = 10u;
const SINE = 11u;
const BOUNCE = 12u;
const FLOCK = 13u;
const SCATTER = 14u;
const VORTEX = 15u;
const LATTICE = 16u;
const WAVE = 17u;
const HELIX = 18u;
const QUANTUM = 19u;
const NASH = 20u;
const MARKET = 21u;
const TYPEMORPH = 22u;
const SETUNION = 23u;
const GRAPHSEEK = 24u;
const LORENZ = 25u;

// An organism as a behaviour sees it. The place is from its province's centre.
struct Actor { place: vec3f, velocity: vec3f, to_monolith: vec2f, speed: f32, frequency: f32, phase: f32, quantum: f32, chance: vec4f }

fn limited(way: vec2f) -> vec2f { return clamp(way, vec2(-100), vec2(100)); }

fn lorenz(a: Actor) -> vec3f {
    let q = clamp(vec3(a.place.x, a.place.y + 10, a.place.z) / 10, vec3(-25), vec3(25));
    let flow = vec3(0.02 * (q.y - q.x), 0.001 * (q.x * (28 - q.z) - q.y), 0.002 * (q.x * q.y - 2.667 * q.z));
    return flow * (a.speed / 60) + select(vec3f(), vec3(0.1, 0.05, 0.1) * a.chance.xyz, a.chance.w + 0.5 < 0.01 * climate.agitation);
}

// The change of velocity in a sixtieth of a second.
fn impulse_of(behaviour: u32, a: Actor) -> vec3f {
    let t = climate.time;
    let s = a.speed;
    let beat = a.frequency * t + a.phase;
    let turn = s * t + a.phase;
    let outward = unit(a.place);
    switch behaviour {
        case DRIFT: { return 0.002 * s * level(vec2(sine(beat), cosine(0.7 * a.frequency * t + a.phase))); }
        case ORBIT: { return 0.003 * level(bearing(0.3 * s * t + a.phase)); }
        case SWARM: { return 0.0003 * s * level(limited(10 * bearing(0.1 * t).yx - a.place.xz)); }
        case FLEE: {
            let beyond = dot(a.place / vec3(550, 825, 550), a.place / vec3(550, 825, 550)) > 1;
            return 0.0003 * s * outward - select(vec3f(), 0.1 * a.velocity, beyond);
        }
        case HUNT: { return select(vec3f(), 0.0001 * s * level(limited(a.to_monolith)), dot(a.to_monolith, a.to_monolith) > 25 * 25); }
        case COIL: { return vec3(0.003 * sine(3 * s * t + a.phase), 0.002 * cosine(2 * s * t + a.phase), 0); }
        case SPIRAL: { return vec3(0.004 * cosine(turn), 0.002 * sine(s * t / 2), 0.004 * sine(turn)); }
        case EXPAND: { return 0.0005 * s * outward; }
        case ZIGZAG: { return 0.004 * s * sine(8 * t + a.phase) * vec3(1, 0, -1); }
        case SINE: { return vec3(0, 0.003 * s * sine(beat), 0); }
        case BOUNCE: { return vec3(0, select(0, 0.8 * abs(a.velocity.y) + 0.05 - a.velocity.y, a.place.y <= FLOOR + 0.05) - 0.001, 0); }
        case SCATTER: { return 0.01 * s * level(a.chance.xz); }
        case VORTEX: { return vec3(-0.003 * s * outward.z, 0.001 * sine(t + a.phase), 0.003 * s * outward.x); }
        case LATTICE: { return 0.002 * s * level(4 * round(a.place.xz / 4) - a.place.xz); }
        case WAVE: { return s * vec3(0.001 * cosine(beat), 0.003 * sine(0.3 * a.place.x + 2 * t + a.phase), 0); }
        case HELIX: { return vec3(0.003 * cosine(turn), 0.002 * sine(turn / 2), 0.003 * sine(turn)); }
        case QUANTUM: {
            let q = a.quantum;
            let leap = select(vec3f(), vec3(0.3, 0.2, 0.3) * a.chance.xyz - a.velocity, a.chance.w + 0.5 < 0.005 * climate.agitation);
            return leap + s * vec3(0.003 * sine(q) * cosine(1.618 * q), 0.002 * cosine(1.3 * q), 0.003 * sine(0.7 * q));
        }
        case LORENZ: { return lorenz(a); }
        default: { return vec3f(); }
    }
}

// The size to which a behaviour makes a body tend, as a share of its species' own.
fn scale_of(behaviour: u32, s: Species, beat: f32, wealth: f32) -> f32 {
    return select(select(1, 0.5 + wealth, behaviour == MARKET), max(1 + 2 * climate.agitation * s.wobble * beat, 0.2), behaviour == PULSE);
}
