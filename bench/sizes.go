package bench

import (
	"fmt"
	"math"

	"github.com/twinsim/twinsim/sim"
)

// sized is a model's parameters, with the elements that they make.
type sized struct {
	name     string
	elements float64
	params   params
}

func grid(width, height int) sized {
	return sized{fmt.Sprintf("%d×%d", width, height), float64(width) * float64(height), params{"width": float64(width), "height": float64(height)}}
}

func cube(size int) sized {
	return sized{fmt.Sprintf("%d³", size), math.Pow(float64(size), 3), params{"size": float64(size)}}
}

func agents(n int) sized { return sized{count(n), float64(n), params{"n": float64(n)}} }

// sizes compares the rate for each element at awkward and tenfold sizes with that at a usual one.
func (s *session) sizes() {
	const within = 1 / 1.5
	side, prime := pick(s, 64, 4096, 8192), pick(s, 61, 4093, 8191)
	s.againstUsual("grayscott", within, grid(side, side), grid(side+1, side+1), grid(prime, prime), grid(side*22/7, side*22/7),
		grid(32, side*side/32), grid(side*side/32, 32), grid(101, side*side/101))
	side, prime = pick(s, 16, 256, 512), pick(s, 13, 251, 509)
	s.againstUsual("heat3", within, cube(side), cube(side+1), cube(prime), cube(side*28/13))
	for _, model := range []string{"wilderness", "vitals", "scan", "circles", "connectome", "shield"} {
		n := map[string]int{"wilderness": 1 << 22, "vitals": 1 << 21, "scan": 1 << 24, "circles": 1 << 16, "connectome": 1 << 15, "shield": 1 << 16}[model]
		if n = pick(s, 256, n, max(n, 1<<19)); model != "scan" || !s.Quick {
			s.againstUsual(model, within, agents(n), agents(n+1), agents(10*n))
		}
	}
	if s.Backend == sim.GPU && !s.Quick {
		s.againstUsual("grayscott", 0.8, grid(16384, 16384), grid(32768, 32768))
		s.againstUsual("heat3", 0.8, cube(768), cube(1024))
	}
}

func (s *session) againstUsual(model string, goal float64, usual sized, others ...sized) {
	perElement := func(size sized) contender {
		sample := s.stepping(s.openChecked(model, sim.Options{Params: size.params}, map[bool]int{false: checkedSteps, true: 2}[size.params["n"] > 0]))
		return func() float64 { return sample() / size.elements }
	}
	s.work(func() {
		baseline := perElement(usual)
		for _, other := range others {
			s.work(func() {
				figures := s.alternate(perElement(other), baseline)
				s.compare(fmt.Sprintf("`%s` %s", model, other.name), rate("G/s", 1e-9), figures[0], "at "+usual.name, figures[1], goal)
			})
		}
	})
}
