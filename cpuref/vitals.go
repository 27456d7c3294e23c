package cpuref

import "math"

type body struct {
	energy, age, life, activation float32
	velocity                      vec3
	scale                         float32
	defector                      uint32
	payoff                        float32
	group                         int32
	phase                         float32
	phylum, morphotype            int32
	x, z                          float32
}

func vitalsSetup(s *scene) {
	bodies := buffer[body](s, "bodies")
	for i := 0; i < len(bodies) && !s.Given; i++ {
		life, traits := affine(600, 1200, s.chance(0, i)), s.bits(1, i)
		bodies[i] = body{
			energy: mul(100, s.chance(2, i)), age: mul(life, s.chance(3, i)), life: life, scale: affine(0.4, 1.6, s.chance(4, i)),
			defector: traits & 1, payoff: mul(5, s.chance(5, i)), group: int32(traits>>1&15) - 1, phase: mul(6, s.chance(6, i)),
			phylum: int32(traits >> 5 & 7), morphotype: int32(traits >> 8 & 63), x: s.chance(7, i), z: s.chance(8, i),
		}
	}
}

func (b *body) live(random uint32) {
	chance := func(part int) float32 { return sub(div(float32(random>>(8*part)&255), 256), 0.498046875) }
	for axis, v := range b.velocity.flushed() {
		b.velocity[axis] = affine(mul(0.98, v), 0.02, chance(axis))
	}
	b.x, b.z = fract(affine(flush(b.x), 0.01, b.velocity[0])), fract(affine(flush(b.z), 0.01, b.velocity[2]))
	b.energy = clamp(affine(flush(b.energy), 2, chance(3)), 0, 120)
	b.age = pick(flush(b.age) < flush(b.life), add(b.age, 1), 0)
	b.phase = add(b.phase, 0.05)
	b.activation = sin(b.phase)
}

func (b *body) pack() [12]float32 {
	read := func(x float32) float32 { return pick(isFinite(x), flush(x), 0) }
	hue := func(id int32) float32 { return fraction(uint32(max(id, 0)) * 0x9e3779b9) }
	velocity := vec3{read(b.velocity[0]), read(b.velocity[1]), read(b.velocity[2])}
	return [12]float32{
		saturate(div(read(b.energy), 100)),
		pick(read(b.life) > 0, saturate(div(read(b.age), b.life)), 0),
		saturate(read(b.activation)),
		saturate(mul(8, sqrt(velocity.square()))),
		float32(min(b.defector, 1)),
		saturate(div(read(b.payoff), 5)),
		hue(b.group),
		fract(div(read(b.phase), 2*math.Pi)),
		hue(b.phylum),
		hue(b.morphotype),
		saturate(affine(0.5, 8, velocity[1])),
		saturate(div(sub(read(b.scale), 0.4), 1.6)),
	}
}

func vitalsStep(s *scene) {
	bodies, vitals := buffer[body](s, "bodies"), buffer[[12]float32](s, "vitals")
	for i := range bodies {
		if !s.Given {
			bodies[i].live(s.bits(0, i))
		}
		vitals[i] = bodies[i].pack()
	}
}
