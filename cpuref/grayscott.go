package cpuref

func grayScottSetup(s *scene) {
	u, v, width, height := buffer[float32](s, "u"), buffer[float32](s, "v"), s.count("width"), s.count("height")
	for i := range u {
		column, row := i%width/20, i/width/20
		if u[i], v[i] = 1, 0; column == width/40 && row == height/40 || s.bits(0, row*65537+column)%24 == 0 {
			u[i], v[i] = affine(0.495, 0.01, s.chance(1, i)), affine(0.2475, 0.005, s.chance(2, i))
		}
	}
}

func grayScottStep(s *scene) {
	u, v, width, height := buffer[float32](s, "u"), buffer[float32](s, "v"), s.count("width"), s.count("height")
	oldU, oldV := buffer[float32](s, "(next u)"), buffer[float32](s, "(next v)")
	for i := range u {
		oldU[i], oldV[i] = flush(u[i]), flush(v[i])
	}
	du, dv, feed, kill, nine := s.number("du"), s.number("dv"), s.number("feed"), s.number("kill"), s.count("stencil") == 9
	for y := range height {
		up, row, down := (y+height-1)%height*width, y*width, (y+1)%height*width
		for x := range width {
			left, right := pick(x == 0, width, x)-1, pick(x+1 == width, 0, x+1)
			laplacian := func(f []float32) float32 {
				edges := add(add(f[row+left], f[row+right]), add(f[up+x], f[down+x]))
				if !nine {
					return sub(edges, mul(4, f[row+x]))
				}
				corners := add(add(f[up+left], f[up+right]), add(f[down+left], f[down+right]))
				return sub(affine(mul(0.2, edges), 0.05, corners), f[row+x])
			}
			a, b := oldU[row+x], oldV[row+x]
			w := mul(mul(a, b), b)
			a = add(a, affine(sub(mul(du, laplacian(oldU)), w), feed, sub(1, a)))
			b = add(b, sub(affine(w, dv, laplacian(oldV)), mul(add(feed, kill), b)))
			u[row+x], v[row+x] = pick(a < 1e-12, 0, a), pick(b < 1e-12, 0, b)
		}
	}
}
