// How organisms, their links and the singularities are drawn. Nothing here can change the world.
import camera;
import vitals;

override look = 0u;

// Where there are few, they are drawn larger.
override body_radius = 3.2 * pow(12000 / f32(clamp(population, 2000, 50000)), 0.28);

const WIRE = 1u;
const GHOST = 2u;
const NEON = 3u;
const CHROME = 4u;

// Links are drawn for so many of those near the camera, each with its nearest few.
const LINKED = 1400u;
const LINKS_DRAWN = 2u;
const SEGMENTS = 6u;
const DISC_SPARKS = 2400u;

@group(0) @binding(40) var<storage, read_write> nearness: array<u32>;
@group(0) @binding(41) var<storage, read_write> linked: array<u32>;

fn rainbow(turns: f32) -> vec3f { return 0.56 + 0.44 * vec3(cosine(TURN * turns), cosine(TURN * (turns + 0.67)), cosine(TURN * (turns + 0.33))); }

// The second mode turns every colour half way round.
fn tinted(turns: f32) -> vec3f { return rainbow(turns + select(0.0, 0.5, is_nightmare())); }

fn tribe_colour(group: u32) -> vec3f { return tinted(vitals_hue(i32(group))); }

fn vitals_of(i: u32) -> array<vec4f, 3> {
    let body = bodies[i];
    let nature = natures[i];
    return vitals_pack(Condition(
        100 * wealth_of(body), body.age, nature.life, minds[i].activation, body.velocity / 40, minds[i].scale, standings[i].defects, standings[i].payoff,
        i32(nature.group), minds[i].quantum, i32(phylum_of(nature)), i32(nature.morphotype), body.position.xz,
    ));
}

fn is_strange(i: u32) -> bool { return climate.singularity == STRANGE_STAR && distance(bodies[i].position, climate.focus) < strange_front(); }

fn body_colour(i: u32) -> vec3f {
    let nature = natures[i];
    let own = tinted(species[nature.morphotype].hue + 0.02 * gene(genomes[i], TINT)) * (1.15 + 0.1 * gene(genomes[i], LUSTRE));
    let colour = select(mix(own, tribe_colour(nature.group), select(0.0, 0.18, nature.group >= FIRST_TRIBE)), vec3(0.9, 0.3, 1.3), is_strange(i));
    return mix(colour, vec3(0.45), select(0.0, 0.75, climate.singularity == ENTROPY));
}

fn body_size(i: u32) -> vec3f {
    let girth = 1 + 0.2 * gene(genomes[i], GIRTH);
    return body_radius * species[natures[i].morphotype].size * minds[i].scale * vec3(girth, 1.15 + 0.2 * gene(genomes[i], STATURE), girth);
}

fn body_glow(i: u32) -> f32 {
    return (0.6 * minds[i].glow + select(0.0, 0.9, standings[i].rank > HUB_RANK) + select(0.0, 0.9, look == NEON)) * f32(climate.singularity != ENTROPY);
}

// A place a little ahead of the eye, around which the small things are drawn.
fn foreground() -> vec3f { return camera.eye + min(distance(camera.eye, camera.aim), 150) * unit(camera.aim - camera.eye); }

@compute @workgroup_size(64)
fn find_near(@builtin(global_invocation_id) id: vec3u) {
    let reach = 150 * sqrt(50000 / f32(clamp(population, 12000, 50000)));
    nearness[id.x] = u32(is_alive(id.x) && distance(bodies[id.x].position, foreground()) < reach);
}

@compute @workgroup_size(64)
fn list_near(@builtin(global_invocation_id) id: vec3u) {
    if id.x < slots && nearness[id.x + 1] > nearness[id.x] { linked[nearness[id.x]] = id.x; }
}

fn link_ends(segment: u32) -> vec2u {
    let slot = linked[segment / SEGMENTS / LINKS_DRAWN];
    return vec2(slot, links[slot][segment / SEGMENTS % LINKS_DRAWN]);
}

fn link_shows(segment: u32) -> bool { return segment / SEGMENTS / LINKS_DRAWN < nearness[slots] && link_ends(segment).y < census.alive; }

fn link_place(segment: u32, end: u32) -> vec3f {
    let ends = link_ends(segment);
    let a = Node(bodies[ends.x].position, natures[ends.x].weight);
    let b = Node(bodies[ends.y].position, natures[ends.y].weight);
    return links_wave(a, b, natures[ends.x].identity % 1000, natures[ends.y].identity % 1000, 0.25 * climate.time, f32(segment % SEGMENTS + end) / f32(SEGMENTS));
}

fn link_colour(segment: u32) -> vec3f { return tribe_colour(natures[link_ends(segment).x].group); }
fn link_glow(segment: u32) -> f32 { return 0.12 + 0.3 * saturate(minds[link_ends(segment).x].activation); }

fn singularity_size() -> f32 {
    return HORIZON * saturate(min(climate.singularity_left, SINGULARITY_SECONDS - climate.singularity_left + 0.1)) * f32(climate.singularity > ENTROPY);
}

fn singularity_colour() -> vec3f { return select(vec3(saturate(0.5 - 0.6 * singularity_pull()) * 2), vec3(1.3, 0.4, 1.9), climate.singularity == STRANGE_STAR); }

fn spark_reach(i: u32) -> f32 { return fract(lot(60, i) - 0.12 * singularity_pull() * climate.time); }

fn spark_place(i: u32) -> vec3f {
    let reach = 1.25 + 3.2 * spark_reach(i) * spark_reach(i);
    let around = reach * bearing(TURN * lot(61, i) + 1.3 * climate.time + 9 / reach);
    return climate.focus + singularity_size() * vec3(around.x, 0.18 * around.x - 0.3 * around.y + 0.1 * (lot(62, i) - 0.5), around.y);
}

fn spark_colour(i: u32) -> vec3f {
    let edge = select(select(vec3(0.3, 0.5, 1.0), vec3(1.0, 0.32, 0.08), singularity_pull() > 0), vec3(0.7, 0.2, 1.0), climate.singularity == STRANGE_STAR);
    return mix(vec3(1.0, 0.95, 0.8), edge, saturate(1.6 * spark_reach(i)));
}
