// What an organism is. The living fill the first slots of each buffer; only an identity lasts for a life.
import census;

// Deaths, births and links are settled once in so many steps.
const CYCLE = 8u;
const PHYLA = 10u;
const MORPHOTYPES = 25u; // of each phylum
const SHAPES = 40u;
const BEHAVIOURS = 26u;

// Energy and food are whole numbers, so that their budgets balance exactly.
const ENERGY = 65536.0;
const FULL = i32(100 * ENERGY);

struct Body {
    position: vec3f,
    energy: i32,     // in 65,536ths, up to 100
    velocity: vec3f,
    age: f32,        // 30 to a second
}

struct Nature {
    identity: u32,
    morphotype: u32, // 25 times its phylum, and up to 24 more
    life: f32,
    phase: f32,
    weight: f32,     // of its links, from 0 to 1
    kind: u32,       // 0 to 4
    group: u32,      // the tribe, or until it has one 0 to 3
    generation: u32,
}

struct Mind {
    activation: f32,
    glow: f32,
    timer: f32,      // until it is ripe for fission
    quantum: f32,
    chemistry: vec3f, // dopamine, serotonin, noradrenaline
    scale: f32,
    memory: vec4f,   // of reward, fear, company and height
}

// What the neighbours make of it.
struct Standing {
    steer: vec3f,
    payoff: f32,
    defects: u32,
    rank: f32,
    node: u32,       // its row in the graph of this epoch
    sort_value: f32,
}

struct Account {
    eaten: u32,      // biomass over its life
    gained: i32,     // energy over its life, net of upkeep
    load: u32,       // waste that it carries
    birth: u32,      // why it has a child in this cycle, and above two bits the energy that it gives it
}

// Seventy weights from -1 to 1, then ten traits, a signed byte each.
alias Genome = array<vec4u, 5>;

struct Species { behaviours: vec2u, shape: u32, hue: f32, speed: f32, frequency: f32, wobble: f32, size: f32 }

@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(1) var<storage, read_write> natures: array<Nature>;
@group(0) @binding(2) var<storage, read_write> minds: array<Mind>;
@group(0) @binding(3) var<storage, read_write> standings: array<Standing>;
@group(0) @binding(4) var<storage, read_write> accounts: array<Account>;
@group(0) @binding(5) var<storage, read_write> genomes: array<Genome>;
@group(0) @binding(6) var<storage, read_write> census: Census;
@group(0) @binding(7) var<storage, read_write> species: array<Species>;

fn is_alive(slot: u32) -> bool { return slot < slots && slot < census.alive; }
fn wealth_of(body: Body) -> f32 { return f32(body.energy) * (1 / f32(FULL)); }
fn phylum_of(nature: Nature) -> u32 { return nature.morphotype / MORPHOTYPES; }

// Each phylum takes the next three behaviours and four shapes of a seeded round, so every one occurs.
@compute @workgroup_size(64)
fn invent_species(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if i >= PHYLA * MORPHOTYPES { return; }
    let phylum = i / MORPHOTYPES;
    let behaviour = (random_u32(0, 0) % BEHAVIOURS + 7 * (3 * phylum + i % 3)) % BEHAVIOURS;
    let shape = (random_u32(0, 1) % SHAPES + 11 * (4 * phylum + i % 4)) % SHAPES;
    let hue = fract(lot(0, 2) + 0.3 * f32(phylum) + (0.03 + 0.05 * lot(1, phylum)) * (lot(2, i) - 0.5));
    var s = Species(
        vec2(behaviour), shape, hue, (0.15 + 2.5 * lot(3, i)) * (0.7 + 0.4 * lot(4, phylum)), 0.3 + 5 * lot(5, i), 0.03 + 0.35 * lot(6, i),
        (0.45 + 0.9 * lot(7, i) * lot(7, i)) * (0.8 + 0.4 * lot(8, phylum)),
    );
    // One in a hundred is an outlier, which alternates between any two behaviours.
    if (i * 97 + random_u32(0, 3) % 250) % 250 < 3 {
        let excess = 1 + 2 * vec3(lot(9, i), lot(10, i), lot(11, i));
        s = Species(vec2(random_u32(12, i), random_u32(13, i)) % BEHAVIOURS, random_u32(14, i) % SHAPES, lot(15, i), s.speed * excess.x, s.frequency * excess.y, min(s.wobble * excess.z, 0.45), 1.7 * s.size);
    }
    species[i] = s;
}
