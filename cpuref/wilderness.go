package cpuref

import (
	"fmt"
	"hash/fnv"
	"slices"
)

const perChunk = 128

type creature struct {
	place, velocity vec3
	kind, seed      float32
}

// mulberry is the mulberry32 generator.
type mulberry uint32

func (m *mulberry) next() float32 {
	*m += 0x6d2b79f5
	t := uint32(*m)
	t = (t ^ t>>15) * (t | 1)
	t ^= t + (t^t>>7)*(t|61)
	return fraction(t ^ t>>14)
}

func hashText(format string, args ...any) uint32 {
	hash := fnv.New32a()
	fmt.Fprintf(hash, format, args...)
	return hash.Sum32()
}

// eachChunk visits every chunk with its coordinates and its seed.
func eachChunk(s *scene, visit func(creatures []creature, cx, cz int, seed uint32)) {
	across, chunk := s.count("chunks_across"), 0
	for creatures := range slices.Chunk(buffer[creature](s, "creatures"), perChunk) {
		cx, cz := chunk%across-across/2, chunk/across-across/2
		visit(creatures, cx, cz, hashText("wilderness:%d,%d", cx, cz)^max(s.seed^0x77777777, 1))
		chunk++
	}
}

func wildernessSetup(s *scene) {
	eachChunk(s, func(creatures []creature, cx, cz int, seed uint32) {
		for k := range creatures {
			own := seed + uint32(k)
			random := mulberry(own)
			creatures[k] = creature{
				place:    vec3{mul(100, add(float32(cx), random.next())), 0, mul(100, add(float32(cz), random.next()))},
				velocity: vec3{mul(2, sub(random.next(), 0.5)), 0, mul(2, sub(random.next(), 0.5))},
				kind:     floor(mul(5, random.next())),
				seed:     float32(own),
			}
		}
	})
}

func wildernessStep(s *scene) {
	dt, resource, threat, exploration := s.number("dt"), s.number("resource"), s.number("threat"), s.number("exploration")
	if dt == 0 {
		return
	}
	frames, damping, adaptive := mul(60, dt), s.number("damping"), max(resource, threat, exploration) > 0
	gain := mul(pick(adaptive, affine(0.82, 0.36, exploration), 1), frames)
	pull, fear, horizon := mul(mul(8e-5, resource), frames), mul(mul(0.012, threat), frames), mul(dt, affine(6, 10, threat))
	steer := func(v, p, chunk float32, key uint32) float32 {
		home := mul(100, affine(add(chunk, 0.12), 0.76, div(float32(key>>8&0xffff), 65536)))
		v = affine(v, pull, sub(home, p))
		ahead := affine(sub(p, mul(100, chunk)), v, horizon)
		return affine(v, fear, sub(saturate(div(sub(16, ahead), 16)), saturate(div(sub(ahead, 84), 16))))
	}
	frame := hashText("frame:%d", s.step)
	eachChunk(s, func(creatures []creature, cx, cz int, seed uint32) {
		random, chunkX, chunkZ := mulberry(seed^frame^hashText("%d,%d", cx, cz)), float32(cx), float32(cz)
		for k := range creatures {
			c := &creatures[k]
			p, v := c.place.flushed(), c.velocity.flushed()
			for axis, strength := range (vec3{0.04, 0.02, 0.04}) {
				v[axis] = affine(v[axis], mul(gain, strength), sub(random.next(), 0.5))
			}
			if key := toUnsigned(c.seed) ^ uint32(k+1)*0x9e3779b1; adaptive {
				v[0], v[2] = steer(v[0], p[0], chunkX, 1103515245*key+12345), steer(v[2], p[2], chunkZ, 214013*key+2531011)
			}
			for axis := range p {
				p[axis], v[axis] = affine(p[axis], v[axis], dt), mul(v[axis], damping)
			}
			if x, z := sub(p[0], mul(100, chunkX)), sub(p[2], mul(100, chunkZ)); x < 0 || z < 0 || x >= 100 || z >= 100 {
				p[0], p[2], v[0], v[2] = mul(100, add(chunkX, 0.5)), mul(100, add(chunkZ, 0.5)), -v[0], -v[2]
			}
			c.place, c.velocity = p, v
		}
	})
}
