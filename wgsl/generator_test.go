package wgsl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/twinsim/twinsim/parity"
)

// generator writes random order-free programs. In its templates, a capital letter stands for an expression:
// F, U, I and B of f32, u32, i32 and bool, V of vec3f, and X for an index. Lower case after $ is a literal.
type generator struct {
	*rand.Rand
	readable, writable map[byte][]string
	names              int
	// Outside a loop there is nothing to break; in a helper, nothing may be stored.
	inLoop, inHelper bool
	helpers          int
	shares           bool
}

const inputWords = 509

var templates = map[byte][]string{
	'F': {
		"(F + F)", "(F - F)", "(F * F)", "(F / F)", "(F * F + F)", "(F + $f)", "(F * $f)", "($f - F)", "(F / $g)", "(-F)", "abs(F)", "sqrt(F)",
		"min(F, F)", "max(F, F)", "min(F, $f)", "max($f, F)", "floor(F)", "ceil(F)", "trunc(F)", "round(F)", "fract(F)", "sign(F)", "saturate(F)",
		"select(F, F, B)", "select(F, $f, B)", "f32(U)", "f32(I)", "f32(B)", "bitcast<f32>(U)", "fma(F, F, F)", "(F % F)", "mix(F, F, F)",
		"dot(V, V)", "length(V)", "V.y", "V[X]", "records[X].weight", "cells[X]", "sin(F)", "exp2(F)", "log(F)", "step(F, F)", "table[X]",
	},
	'U': {
		"(U + U)", "(U - U)", "(U * U)", "(U / U)", "(U % U)", "(U / $d)", "(U % $d)", "(U * $u)", "(U + $u)", "(U & U)", "(U | U)", "(U ^ U)", "(U & $u)",
		"(U << U)", "(U >> U)", "(U >> $s)", "(U << $s)", "(~U)", "min(U, U)", "max(U, $u)", "min(U, $u)", "select(U, U, B)", "u32(F)", "u32(I)", "u32(B)",
		"bits(F)", "countOneBits(U)", "firstLeadingBit(U)", "extractBits(U, U, U)", "words[X]", "words[X]", "records[X].keys[X]", "settings[X].y", "notes[X]", "X",
	},
	'I': {
		"(I + I)", "(I - I)", "(I * I)", "(I / I)", "(I % I)", "(I / i32($d))", "(I % -i32($d))", "(I >> U)", "(I >> $s)", "(-I)", "abs(I)", "sign(I)",
		"min(I, I)", "max(I, I)", "clamp(I, -3, 40)", "select(I, I, B)", "i32(F)", "i32(U)", "(i32(X) - 9)",
	},
	'B': {
		"(F < F)", "(F <= F)", "(F == F)", "(F != F)", "(F > $f)", "(F >= $f)", "(U < U)", "(U == U)", "(U >= $u)", "(I < I)", "(I > 0)", "(X < $d)", "(X != X)",
		"(B && B)", "(B || B)", "(B & B)", "(B != B)", "(!B)", "((U & 1) == 0)", "any(V < V)", "select(B, B, B)", "(settings[0].x > $u)",
	},
	'V': {"vec3(F, F, F)", "(V + V)", "(V * F)", "cross(V, V)", "V.zxy", "select(V, V, V < V)", "records[X].place", "(mat3x3(V, V, V) * V)", "max(V, vec3($f))"},
	'X': {
		"me", "(me + $s)", "(me - $s)", "(me * $d + $s)", "((me + $u) % $d)", "(me / $d)", "(me >> $s)", "(me & $d)", "(U % $d)", "(U % 5)", "U",
		"min(me + $s, $d)", "(settings[1].x % $d)", "(settings[1].y % 9 + me)", "(group * $d + local)", "local", "group", "(me % 4)",
	},
}

var (
	placeholder = regexp.MustCompile(`\b[FUIBVX]\b|\$[a-z]`)
	typeNames   = map[byte]string{'F': "f32", 'U': "u32", 'I': "i32", 'B': "bool", 'V': "vec3f"}
	literals    = map[byte][]string{
		'f': {"0.0", "-0.0", "1.0", "-1.0", "0.1", "0.5", "2.0", "3.0", "1e-30", "1e30", "0x1p-126", "1e-12"},
		'g': {"2.0", "3.0", "0.25", "-7.0", "1e30"},
		'u': {"0u", "1u", "7u", "8u", "255u", "1000u", "0x7fffffffu", "0x80000000u", "0xffffffffu", "0x9e3779b9u"},
		'd': {"1u", "2u", "3u", "4u", "7u", "8u", "12u", "15u", "16u", "24u", "63u", "100u", "641u"},
		's': {"0u", "1u", "2u", "3u", "4u", "9u", "31u"},
	}
)

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) fill(template string, depth int) string {
	return placeholder.ReplaceAllStringFunc(template, func(hole string) string {
		if hole[0] == '$' {
			return pick(g, literals[hole[1]]...)
		}
		if kind := hole[0]; kind != 'X' && (depth <= 0 || g.IntN(4) == 0) {
			return pick(g, g.readable[kind]...)
		} else if kind == 'F' && g.helpers > 0 && g.IntN(20) == 0 {
			return g.fill(fmt.Sprintf("helper%d(F, U)", g.IntN(g.helpers)), depth-1)
		}
		return g.fill(pick(g, templates[hole[0]]...), depth-1)
	})
}

func (g *generator) declare(kind byte, mutable bool) string {
	g.names++
	name := fmt.Sprint("n", g.names)
	if g.readable[kind] = append(g.readable[kind], name); mutable {
		g.writable[kind] = append(g.writable[kind], name)
	}
	return name
}

// scoped forgets the names that write declares.
func (g *generator) scoped(write func() string) string {
	readable, writable, inLoop := map[byte][]string{}, map[byte][]string{}, g.inLoop
	for kind := range typeNames {
		readable[kind], writable[kind] = slices.Clone(g.readable[kind]), slices.Clone(g.writable[kind])
	}
	defer func() { g.readable, g.writable, g.inLoop = readable, writable, inLoop }()
	return write()
}

func (g *generator) block(depth int) string {
	return g.scoped(func() (text string) {
		for range 1 + g.IntN(3) {
			text += g.statement(depth) + "\n"
		}
		return "{\n" + text + "}"
	})
}

func (g *generator) loop(depth int) string {
	return g.scoped(func() string {
		bound := g.fill(pick(g, "U % 5", "settings[0].y % 4", "3u", "19u", "me % 3"), 1)
		if depth < 2 {
			bound = strings.Replace(bound, "19u", "2u", 1)
		}
		first, counter := g.fill(pick(g, "0u", "0u", "me % 2"), 0), g.declare('U', false)
		g.inLoop = true
		if g.IntN(3) > 0 {
			return fmt.Sprintf("for (var %s = %s; %[1]s < %[3]s; %[1]s++) %[4]s", counter, first, bound, g.block(depth-1))
		}
		return fmt.Sprintf("{ var %s = %s; loop { %s continuing { %[1]s++; break if %[1]s >= %[4]s; } } }", counter, first, g.block(depth-1), bound)
	})
}

func (g *generator) statement(depth int) string {
	kind := pick[byte](g, 'F', 'F', 'U', 'U', 'I', 'B', 'V')
	switch choice := g.IntN(20); {
	case choice < 3:
		value, mutable := g.fill(string(kind), 3), g.IntN(2) == 0
		return fmt.Sprintf("%s %s = %s;", map[bool]string{false: "let", true: "var"}[mutable], g.declare(kind, mutable), value)
	case choice == 3:
		return fmt.Sprintf("var %s: %s;", g.declare(kind, true), typeNames[kind])
	case choice == 4:
		return g.fill(pick(g, "cells[X] = F;", "cells[X] += F;", "notes[X] ^= U;", "notes[$s % 3] = U;", "swap(&f0, &f1);", "v0[X] = F;"), 2)
	case choice < 7 && depth > 0:
		return "if " + g.fill("B", 2) + g.block(depth-1) + pick(g, "", " else "+g.block(depth-1))
	case choice < 9 && depth > 0:
		return g.loop(depth)
	case choice == 9 && depth > 0:
		return fmt.Sprintf("switch %s %% 5 { case 0, 3 %s case 1 { if %s { break; } %s } default %s }",
			g.fill("U", 1), g.block(depth-1), g.fill("B", 1), g.block(0), g.block(0))
	case choice < 12 && g.inLoop:
		return g.fill(pick(g, "if B { break; }", "if B { continue; }", "if B { f0 = F; if B { break; } u0 = U; }"), 1)
	case choice == 12 && g.inHelper:
		return g.fill("if B { return F; }", 1)
	case choice == 12 && !g.shares:
		return g.fill("if B && (U & 3) == 0 { return; }", 1)
	case choice < 15 && !g.inHelper:
		return g.fill(pick(g,
			"flat[me] = U;", "flat[me] += U;", "shuffled[(me * 7 + 3) % 1009] = U;", "results[me].place = V;", "results[me].keys[X] = U;",
			"quads[me] = vec4(F, F, F, F);", "f1 = quads[me].z;", "atomicAdd(&sums[X], U);", "atomicMax(&peaks[X % 3], I);", "if B { flag = 1; }"), 2)
	}
	return pick(g, g.writable[kind]...) + " = " + g.fill(string(kind), 3) + ";"
}

const preamble = `
struct Record { place: vec3f, weight: f32, keys: array<u32, 3> }
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read> records: array<Record>;
@group(0) @binding(2) var<uniform> settings: array<vec4u, 2>;
@group(0) @binding(3) var<storage, read_write> flat: array<u32, 1009>;
@group(0) @binding(4) var<storage, read_write> shuffled: array<u32, 1009>;
@group(0) @binding(5) var<storage, read_write> results: array<Record, 200>;
@group(0) @binding(6) var<storage, read_write> quads: array<vec4f, 200>;
@group(0) @binding(7) var<storage, read_write> sums: array<atomic<u32>, 6>;
@group(0) @binding(8) var<storage, read_write> peaks: array<atomic<i32>, 3>;
@group(0) @binding(9) var<storage, read_write> flag: u32;
@group(0) @binding(10) var<storage, read_write> finals: array<Record>;
const table = array(0.0, -0.0, 1.5, 1e-38, 3e38);
var<private> me: u32;
var<private> local: u32;
var<private> group: u32;
var<private> notes: array<u32, 3>;
var<workgroup> board: array<u32, 70>;
var<workgroup> tally: array<atomic<u32>, 2>;
// The bits of a computed NaN are unspecified.
fn bits(x: f32) -> u32 { return select(1, bitcast<u32>(x), x == x); }
fn swap(a: ptr<function, f32>, b: ptr<function, f32>) { let held = *a; *a = *b; *b = held; }
`

// locals starts a function's scope.
func (g *generator) locals(first, second string) string {
	g.readable = map[byte][]string{'F': {"f0", "f1", "f2"}, 'U': {"u0", "u1"}, 'I': {"i0"}, 'B': {"b0"}, 'V': {"v0"}}
	g.writable = map[byte][]string{}
	for kind, names := range g.readable {
		g.writable[kind] = slices.Clone(names)
	}
	return g.fill(fmt.Sprintf(`var f0 = %s; var f1 = bitcast<f32>(words[me + 200]); var f2 = %s;
var u0 = %s; var u1 = %s; var i0 = i32(words[me + 5]); var b0 = (u0 & 2) == 0; var v0 = records[me].place; var cells: array<f32, 4>;
`, first, pick(g, "$f", "bitcast<f32>(settings[0].z)", "f32(me)"), second, pick(g, "$u", "settings[0].w", "me")), 0)
}

func (g *generator) exchange() string {
	text := g.fill(`board[local] = U; atomicXor(&tally[X % 2], U); workgroupBarrier();
u0 += board[X] + atomicLoad(&tally[1]); u1 ^= workgroupUniformLoad(&board[$s]); workgroupBarrier();`, 1)
	return pick(g, text, "for (var turn = 0u; turn < settings[0].x % 3 + group % 2; turn++) {\n"+g.block(1)+text+"}")
}

// generate gives the program of a seed, with its dispatch and its inputs.
func generate(seed int) (text string, groups [3]int, contents map[string][]uint32) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), inHelper: true}
	text = preamble
	for range g.IntN(3) {
		text += fmt.Sprintf("fn helper%d(x: f32, y: u32) -> f32 {\n%s%s\nreturn %s;\n}\n", g.helpers, g.locals("x", "y"), g.block(1), g.fill("F", 1))
		g.helpers++
	}
	size := pick(g, [3]int{64, 1, 1}, [3]int{32, 1, 1}, [3]int{8, 4, 1}, [3]int{5, 3, 2}, [3]int{1, 1, 1}, [3]int{13, 1, 1})
	groups = pick(g, [3]int{2, 1, 1}, [3]int{3, 1, 1}, [3]int{1, 2, 1}, [3]int{2, 1, 2})
	g.inHelper, g.shares = false, g.IntN(3) == 0
	text += fmt.Sprintf(`@compute @workgroup_size(%d, %d, %d)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32, @builtin(workgroup_id) at: vec3u) {
me = (id.z * %d + id.y) * %d + id.x; local = index; group = at.x + at.y + at.z;
%s`, size[0], size[1], size[2], size[1]*groups[1], size[0]*groups[0], g.locals("bitcast<f32>(words[me])", "words[me + 100]"))
	for range 3 + g.IntN(6) {
		if text += g.statement(2) + "\n"; g.shares && g.IntN(3) == 0 {
			text += g.exchange() + "\n"
		}
	}
	text += g.fill("finals[me] = Record(vec3(f0, f1, f2), F, array(u0 + notes[1] + bits(v0.x), u1 ^ u32(b0) ^ bits(cells[2]), u32(i0) + U));\n}\n", 1)
	edges := parity.EdgeWords()
	hostile := func(count int) (words []uint32) {
		for range count {
			words = append(words, pick(g, pick(g, edges...), g.Uint32(), g.Uint32N(9), math.Float32bits(float32(g.NormFloat64())), math.Float32bits(float32(g.NormFloat64()*100))))
		}
		return words
	}
	return text, groups, map[string][]uint32{"words": hostile(inputWords), "records": hostile(8 * 150), "settings": hostile(8), "finals": make([]uint32, 8*256)}
}
