package cpuref

import "math"

const (
	shieldSafe = iota
	shieldFiltered
	shieldInfeasible
	shieldInvalid
)

const (
	maxInputs       = 12
	shieldTolerance = 1e-4
	shieldNoise     = 3e-7
	dependent       = 1e-11
	spare           = 2e-6
	far             = 3e38
	none            = -1
)

// inputs has room for any problem; only the first k are used.
type inputs [maxInputs]float32

type row struct {
	normal       inputs
	offset, give float32
}

// solver is the dual active-set method of Goldfarb and Idnani, with k slots for active rows.
type solver struct {
	m, k            int
	rows, slots     []row
	relaxation      float32
	basis, mixture  []inputs
	inverseDiagonal inputs
}

func (s *solver) inner(x, y *inputs) float32 { return dot(x[:s.k], y[:s.k]) }

func (s *solver) addMultiple(x *inputs, scale float32, y *inputs) {
	for d := range s.k {
		x[d] = affine(x[d], scale, y[d])
	}
}

func (s *solver) magnitude(x *inputs) (sum float32) {
	for _, part := range x[:s.k] {
		sum = add(sum, abs(part))
	}
	return sum
}

func (s *solver) slack(r *row, point *inputs) float32 {
	return add(s.inner(&r.normal, point), affine(r.offset, r.give, s.relaxation))
}

func (s *solver) unitRow(a []float32, b float32) (r row, verdict int) {
	var largest float32
	for _, x := range a {
		if largest = most(largest, abs(flush(x))); !isFinite(x) || !isFinite(b) {
			return r, shieldInvalid
		}
	}
	if largest == 0 {
		return row{offset: far, give: 1}, pick(b < 0, shieldInfeasible, shieldSafe)
	}
	_, exponent := math.Frexp(float64(largest))
	scale := float32(math.Ldexp(1, max(1-exponent, -126)))
	for d, x := range a {
		r.normal[d] = mul(flush(x), scale)
	}
	shrink := div(1, sqrt(s.inner(&r.normal, &r.normal)))
	for d := range a {
		r.normal[d] = mul(r.normal[d], shrink)
	}
	offset := mul(mul(b, scale), shrink)
	r.offset, r.give = clamp(offset, -1e30, far), 1
	return r, pick(offset < -1e30, shieldInfeasible, shieldSafe)
}

func (s *solver) split(x *inputs, count int) (parts inputs) {
	for range 2 {
		for i := range count {
			part := s.inner(&s.basis[i], x)
			s.addMultiple(x, -part, &s.basis[i])
			parts[i] = add(parts[i], part)
		}
	}
	return parts
}

func (s *solver) factorise() {
	for i := range s.k {
		rest := s.slots[i].normal
		s.mixture[i] = s.split(&rest, i)
		square := s.inner(&rest, &rest)
		s.inverseDiagonal[i] = pick(square > 0, div(1, sqrt(square)), 0)
		for d := range s.k {
			s.basis[i][d] = mul(rest[d], s.inverseDiagonal[i])
		}
	}
}

func (s *solver) project(point *inputs) (parts inputs) {
	for i := range s.k {
		parts[i] = mul(-add(s.slack(&s.slots[i], point), s.inner(&s.mixture[i], &parts)), s.inverseDiagonal[i])
	}
	for i := range s.k {
		s.addMultiple(point, parts[i], &s.basis[i])
	}
	return parts
}

func (s *solver) inNormals(parts inputs) (weights inputs) {
	for i := s.k - 1; i >= 0; i-- {
		weights[i] = mul(parts[i], s.inverseDiagonal[i])
		s.addMultiple(&parts, -weights[i], &s.mixture[i])
	}
	return weights
}

func (s *solver) mostViolated(point *inputs, tolerance float32) int {
	worst, lowest := none, -tolerance
	for j := range s.rows {
		if value := s.slack(&s.rows[j], point); value < lowest {
			worst, lowest = j, value
		}
	}
	return worst
}

// admit reports whether an active row had to make way first.
func (s *solver) admit(r *row, violation float32, multipliers *inputs) bool {
	direction := r.normal
	rates := s.inNormals(s.split(&direction, s.k))
	square := s.inner(&direction, &direction)
	reach, leaving, vacant, give := pick(square > dependent, div(violation, square), far), none, none, r.give
	for i, rate := range rates[:s.k] {
		if limit := div(multipliers[i], rate); rate > 0 && limit < reach {
			reach, leaving = limit, i
		}
		vacant, give = pick(s.inverseDiagonal[i] == 0, i, vacant), sub(give, mul(rate, s.slots[i].give))
	}
	switch {
	case leaving != none:
		s.slots[leaving] = row{}
	case !(square > dependent):
		s.relaxation = add(s.relaxation, affine(div(violation, most(give, 1e-6)), spare, add(1, s.relaxation)))
		clear(s.slots)
	case vacant != none:
		s.slots[vacant] = *r
	}
	return leaving != none
}

func (s *solver) nearestAllowed(wish inputs) inputs {
	clear(s.slots)
	s.factorise()
	point, multipliers := wish, inputs{}
	entering := s.mostViolated(&point, least(mul(shieldNoise, s.magnitude(&point)), shieldTolerance))
	for turn := 0; turn < 16*(s.m+s.k) && entering != none; turn++ {
		stillEntering := s.admit(&s.rows[entering], -s.slack(&s.rows[entering], &point), &multipliers)
		s.factorise()
		point = wish
		multipliers = s.inNormals(s.project(&point))
		if s.project(&point); !stillEntering {
			entering = s.mostViolated(&point, affine(1e-7, shieldNoise, add(s.magnitude(&point), s.relaxation)))
		}
	}
	s.relaxation = 0
	return point
}

func (s *solver) solve(a, b, nominal, lo, hi, u []float32) (verdict int) {
	for j := range s.m {
		r, rowVerdict := s.unitRow(a[j*s.k:][:s.k], flush(b[j]))
		s.rows[j], verdict = r, max(verdict, rowVerdict)
	}
	var wish inputs
	lower, upper := s.rows[s.m:], s.rows[s.m+s.k:]
	for d := range s.k {
		if wish[d] = flush(nominal[d]); !isFinite(wish[d]) || !(flush(lo[d]) <= flush(hi[d])) {
			verdict = shieldInvalid
		}
		lower[d].normal[d], lower[d].offset = 1, pick(isFinite(lo[d]), -flush(lo[d]), far)
		upper[d].normal[d], upper[d].offset = -1, pick(isFinite(hi[d]), flush(hi[d]), far)
	}
	if clear(u); verdict == shieldInvalid {
		return verdict
	}
	point := s.nearestAllowed(wish)
	for d := range s.k {
		if point[d] = clamp(point[d], -lower[d].offset, upper[d].offset); point[d] != wish[d] {
			verdict = max(verdict, shieldFiltered)
		}
	}
	copy(u, point[:])
	return pick(s.mostViolated(&point, affine(shieldTolerance, 2*shieldNoise, s.magnitude(&point))) != none, shieldInfeasible, verdict)
}

func shieldScene(s *scene, a, b, nominal, lo, hi []float32) {
	fixed := func(stream uint32, i int) float32 { return fraction(s.bitsAt(stream, i, 0)) }
	for i := range a {
		a[i] = sub(mul(2, fixed(0, i)), 1)
	}
	for i := range b {
		b[i] = sub(fixed(1, i), 0.15)
	}
	for i := range nominal {
		nominal[i], lo[i], hi[i] = mul(mul(1.6, fixed(2, i)), sin(affine(mul(0.02, float32(s.step)), 6.2831853, fixed(3, i)))), -1, 1
	}
}

func shieldStep(s *scene) {
	floats := func(name string) []float32 { return buffer[float32](s, name) }
	a, b, nominal, lo, hi, u, status := floats("a"), floats("b"), floats("nominal"), floats("lo"), floats("hi"), floats("u"), buffer[uint32](s, "status")
	if !s.Given {
		shieldScene(s, a, b, nominal, lo, hi)
	}
	m, k := s.count("m"), s.count("k")
	solver := solver{m: m, k: k, rows: make([]row, m+2*k), slots: make([]row, k), basis: make([]inputs, k), mixture: make([]inputs, k)}
	for i := range status {
		status[i] = uint32(solver.solve(a[i*m*k:], b[i*m:], nominal[i*k:], lo[i*k:], hi[i*k:], u[i*k:][:k]))
	}
}
