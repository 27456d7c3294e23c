package ludus

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/sim/ludus/spdl"
)

// Applied is a patch that took effect once so many steps had been taken.
type Applied struct {
	Step  int
	Line  string
	patch spdl.Patch
}

// operations are in the order in which clearances allow them. Each has a verb for the patch line.
var operations = []struct{ verb, name, clearance string }{
	{"isolate", "ISOLATE_SENSOR", "LEVEL_2_INTERVENE"}, {"clamp", "CLAMP_AUTHORITY", "LEVEL_2_INTERVENE"},
	{"overload", "OVERLOAD_NODE", "LEVEL_3_KINETIC_STRIKE"}, {"replace", "REPLACE_EXPR", "LEVEL_ROOT_PROVER"},
}

// cleared relies on the clearances' names sorting as they rank. With no operative, nothing is withheld.
func (c *Contract) cleared(needed string) bool {
	return len(c.Operatives) == 0 || c.Operatives[0].Clearance.Text >= needed
}

var (
	commandPattern = regexp.MustCompile(`^\s*(\S*)\s*(\S*)\s*(.*?)\s*$`)
	settingPattern = regexp.MustCompile(`[^;\s][^;]*`)
	barrierPrefix  = regexp.MustCompile(`^\s*h\s*=`)
)

// readLine takes a whole record, the id of one in the manifest, or VERB TARGET PAYLOAD.
func (c *Contract) readLine(line string) (patch spdl.Patch, err error) {
	const longest = 4000
	file := &source.File{Name: "patch", Text: line}
	at := commandPattern.FindStringSubmatchIndex(line[:min(len(line), longest)])
	if at == nil || len(line) > longest {
		return patch, fmt.Errorf("a patch is one line of at most %d characters", longest)
	}
	if strings.HasPrefix(line[at[2]:], "(") {
		m, err := spdl.Parse(file)
		if err == nil && len(m.Patches) != 1 {
			err = errors.New("only an (X) @LUDUS_TACTICAL_PATCH record can be applied")
		}
		return append(m.Patches, patch)[0], err
	}
	word := func(n int) spdl.Word {
		return spdl.Word{Text: line[at[2*n]:at[2*n+1]], Pos: source.Pos{File: file, Offset: at[2*n]}}
	}
	var names []string
	for _, operation := range operations {
		names = append(names, operation.verb)
	}
	for _, ready := range c.Patches {
		names = append(names, ready.ID.Text)
	}
	return patch, source.Catch(func() {
		if i := word(1).Among("command", names); i < len(operations) {
			patch = spdl.Patch{Operation: spdl.Word{Text: operations[i].name, Pos: word(1).Pos}, Target: word(2), Payload: word(3)}
		} else {
			patch = c.Patches[i-len(operations)]
		}
	})
}

// readPatch checks what can be checked of a patch beforehand, and gives what applies it at a step.
func (c *Contract) readPatch(p spdl.Patch) func(step int) {
	switch p.Operation.Text {
	case "REPLACE_EXPR":
		f, text := c.fence(p.Target), p.Payload.From(len(barrierPrefix.FindString(p.Payload.Text)))
		f.plant.Parse(text.Text, text.Pos, f.plant.register)
		return func(int) { c.setBarrier(f, text) }
	case "CLAMP_AUTHORITY":
		return c.readClamp(c.fence(p.Target), p.Payload)
	case "ISOLATE_SENSOR":
		for _, t := range c.Telemetry {
			if t.ID.Text == p.Target.Text {
				p.Target = t.Channel
			}
		}
		ch := &c.channels[p.Target.Among("channel", c.channelNames())]
		return func(int) {
			if ch.isolated = true; c.voters(*ch) == 0 {
				source.Fail(p.Target.Pos, "nothing would be left to measure %s", ch.plant.states[ch.state].name)
			}
		}
	}
	p.Target.Among("adversary", c.adversaryNames())
	return func(step int) { c.overloads = append(c.overloads, step) }
}

func (c *Contract) adversaryNames() (names []string) {
	for _, stressor := range c.Stressors {
		names = append(names, stressor.ID.Text)
	}
	return names
}

// clampKeys are what a clamp may set. An input may also go by the first word of its name.
func clampKeys(p *plant) (keys []string) {
	keys = []string{"gamma"}
	for _, input := range p.inputs {
		for _, kind := range []string{"force_", "min_", "max_"} {
			keys = append(keys, kind+strings.ToLower(input.name))
		}
	}
	return keys
}

func (c *Contract) readClamp(f *fence, payload spdl.Word) func(int) {
	var changes []func()
	for setting, rest := payload.Next(settingPattern); setting.Text != "" || changes == nil; setting, rest = rest.Next(settingPattern) {
		key, text, _ := strings.Cut(setting.Text, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			source.Fail(setting.Pos, "expected settings such as `gamma=0.5; %s=50`, but found %q", clampKeys(f.plant)[1], setting.Shown())
		}
		keys, name := clampKeys(f.plant), spdl.Word{Text: strings.ToLower(strings.TrimSpace(key)), Pos: setting.Pos}
		if alike := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !strings.HasPrefix(key, name.Text+"_") }); len(alike) == 1 {
			name.Text = alike[0]
		}
		i := name.Among("setting", keys)
		changes = append(changes, func() {
			if i == 0 {
				c.setGamma(f, spdl.Number{Value: value, Pos: setting.Pos})
			} else {
				f.plant.limit(&f.plant.inputs[(i-1)/3], name, value)
			}
		})
	}
	return func(int) {
		for _, change := range changes {
			change()
		}
	}
}

// limit sets an input's nominal value, or a bound within what the plant can do.
func (p *plant) limit(input *variable, key spdl.Word, value float64) {
	if possible := p.Inputs[input.name].Range; !(value >= possible[0] && value <= possible[1]) {
		source.Fail(key.Pos, "%s goes from %v to %v", input.name, possible[0], possible[1])
	}
	switch kind, _, _ := strings.Cut(key.Text, "_"); kind {
	case "force":
		input.law = p.Constant(value)
	case "min":
		input.Low = value
	default:
		input.High = value
	}
	if input.Low >= input.High {
		source.Fail(key.Pos, "that would leave %s no room to move", input.name)
	}
}

// withPatch gives the contract as a line would leave it, and the proofs that let it pass. states are those of each plant now.
func (c *Contract) withPatch(line string, step int, states [][]float64) (next *Contract, verdicts []Verdict, err error) {
	patch, err := c.readLine(line)
	if err != nil {
		return nil, nil, err
	}
	for _, operation := range operations {
		if operation.name == patch.Operation.Text && !c.cleared(operation.clearance) {
			return nil, nil, fmt.Errorf("%s needs clearance %s, and you have %s", operation.name, operation.clearance, c.Operatives[0].Clearance.Text)
		}
	}
	draft := *c
	draft.Applied = append(slices.Clone(c.Applied), Applied{step, line, patch})
	if next, err = resolve(&draft); err != nil {
		return nil, nil, err
	}
	verdicts = next.Prove()
	for i, v := range verdicts {
		if v.Status != Certified && c.prove(c.Gates[i]).Status == Certified {
			return nil, nil, errors.New(v.String())
		}
	}
	if i := slices.Index(next.fenceNames(), patch.Target.Text); i >= 0 {
		err = next.admit(next.fences[i], verdicts, states)
	}
	return next, verdicts, err
}

// admit wants a changed fence certified, whether or not a gate asks for that, with the plant inside it now.
func (c *Contract) admit(f *fence, verdicts []Verdict, states [][]float64) error {
	now := states[slices.Index(c.plants, f.plant)]
	if !(f.plant.valueAt(f.barrier, now) >= 0) {
		return fmt.Errorf("the plant is already outside that fence, at %s", f.plant.describe(now))
	}
	for i, gate := range c.Gates {
		if gate.Kind.Text == spdl.Invariance && verdicts[i].Status == Certified && slices.Contains(c.plantsOf(gate), f.plant) {
			return nil
		}
	}
	if v := c.prove(spdl.Gate{ID: f.ID, Target: f.ID, Kind: spdl.Word{Text: spdl.Invariance}, Timeout: spdl.Number{Value: usualTimeout}}); v.Status != Certified {
		return errors.New(v.String())
	}
	return nil
}

// Completions are the starts of the lines that the operative may type.
func (c *Contract) Completions() (lines []string) {
	targets := map[string][]string{"isolate": c.channelNames(), "overload": c.adversaryNames()}
	for _, f := range c.fences {
		targets["replace"] = append(targets["replace"], f.ID.Text+" "+f.Expression.Text)
		for _, key := range clampKeys(f.plant) {
			targets["clamp"] = append(targets["clamp"], f.ID.Text+" "+key+"=")
		}
	}
	for _, operation := range operations {
		for i := 0; i < len(targets[operation.verb]) && c.cleared(operation.clearance); i++ {
			lines = append(lines, operation.verb+" "+targets[operation.verb][i])
		}
	}
	for _, ready := range c.Patches {
		lines = append(lines, ready.ID.Text)
	}
	return lines
}
