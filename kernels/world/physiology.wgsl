// Five habitat bands, four stages of life, three chemicals and four memories.

// The bands' heights are measured in units of two, from here.
const MIDDLE_HEIGHT = 68.0;

struct Habitat { nutrient: f32, symbiosis: f32 }

// Abyss, reef, thermocline, canopy and crown.
fn habitat_at(depth: f32) -> Habitat {
    let band = select(select(select(select(vec2(0.36, 1.28), vec2(0.66, 1.08), depth < 24), vec2(0.48, 1.18), depth < 8), vec2(0.58, 1.35), depth < -3), vec2(0.42, 1.05), depth < -14);
    return Habitat(band.x, band.y);
}

// The middle of the band that it prefers, and how well it remembers. Larvae, the young, the mature and elders differ.
fn stage_of(maturity: f32, wealth: f32) -> vec2f {
    let larva = vec2(select(-8.0, -26.0, wealth < 0.4), climate.retention.x);
    let young = vec2(select(2.5, 15.0, wealth > 0.55), climate.retention.y);
    let grown = select(vec2(38, climate.retention.w), vec2(-8, climate.retention.z), maturity < 0.8 || wealth < 0.45);
    return select(select(grown, young, maturity < 0.45), larva, maturity < 0.15);
}

// The lift is for a sixtieth of a second, and the feeding, net of upkeep, is energy for a second.
struct Living { chemistry: vec3f, memory: vec4f, lift: f32, feeding: f32 }

fn live(body: Body, mind: Mind, life: f32, forage: f32, buoyancy: f32, chance: f32) -> Living {
    let depth = (body.position.y - MIDDLE_HEIGHT) / 2;
    let wealth = saturate(wealth_of(body));
    let habitat = habitat_at(depth);
    let stage = stage_of(body.age / life, wealth);
    let reward = clamp(0.3 * (forage - 0.6) + 0.2 * (habitat.nutrient - 0.45), -1, 1);
    let misplaced = clamp((stage.x + 8 * buoyancy - depth) * (1.0 / 40), -1, 1);
    let moods = vec3(0.5 + 0.45 * reward, 0.35 * wealth + 0.45 * (habitat.symbiosis - 0.8), 0.12 * climate.agitation + 0.4 * abs(reward) + 0.05 * abs(mind.activation));
    let c = saturate(mix(moods, mind.chemistry, climate.settling));
    let lessons = vec4(habitat.nutrient * c.x, c.z * (0.5 + 0.1 * climate.agitation), 0.7 * c.y * habitat.symbiosis, misplaced);
    let memory = mix(lessons, mind.memory, stage.y);
    let lift = clamp(memory.w * (0.05 + 0.03 * c.x) + 0.008 * chance * (0.4 + c.z) - 0.02 * body.velocity.y, -0.08, 0.08);
    return Living(c, memory, lift, habitat.nutrient * (0.7 + 0.6 * c.x) - 0.22 * (1 + 0.4 * c.z));
}
