package interp

import (
	"fmt"
	"slices"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

func hasAtomics(pass program.Pass) bool { return pass.Kernel.Has(ir.Atomic) }

// checkStage runs a stage under the checker. A stage with atomics is also run backwards, on a copy.
func (in *instance) checkStage(m *machine, passes []program.Pass) error {
	c := in.checker
	m.checker, c.findings, c.sawNaN = c, nil, false
	run := in.runStage
	if slices.ContainsFunc(passes, hasAtomics) {
		run = in.runBothWays
	}
	if err := run(m, passes); err != nil || c.findings == nil {
		return err
	}
	return c.findings
}

func (in *instance) runBothWays(m *machine, passes []program.Pass) error {
	c := in.checker
	if c.mirror == nil {
		c.mirror = host.New(in.Program)
	}
	for i := range in.Program.Buffers {
		copy(c.mirror.Words(i), in.Words(i))
	}
	backwards := &machine{ctx: m.ctx, buffers: c.mirror, seed: m.seed, step: m.step, reversed: !m.reversed}
	var suspect *Finding
	for _, pass := range passes {
		for _, runner := range []*machine{m, backwards} {
			if err := in.runPass(runner, pass); err != nil {
				return err
			}
		}
		if suspect == nil && hasAtomics(pass) {
			suspect = c.blameAtomics(in.Buffers)
		}
	}
	// A later pass may have restored the order.
	for _, b := range in.Program.State() {
		if suspect != nil && !slices.Equal(in.Words(b.Buffer), c.mirror.Words(b.Buffer)) {
			c.findings = append(c.findings, *suspect)
			break
		}
	}
	return nil
}

// blameAtomics describes the first word on which the two runs of the latest dispatch disagree.
func (c *checker) blameAtomics(forwards *host.Buffers) *Finding {
	for number, use := range c.code.memories {
		if use.Space != ir.Storage || !use.Written {
			continue
		}
		mirrored := c.mirror.Words(use.Buffer)
		for word, value := range forwards.Words(use.Buffer) {
			if value == mirrored[word] {
				continue
			}
			kind, writer := c.program.Buffers[use.Buffer].Kinds()[word%use.Stride], c.watched[number][word].write
			if writer.stamp>>localBits < c.dispatchRound {
				writer = touch{group: uint32(c.code.GroupCount() - 1), stamp: uint64(c.code.Invocations() - 1)} // first in the reversed run
			}
			return &Finding{"order", c.culprit(use.Memory).Pos, c.step, c.invocationOf(writer), fmt.Sprintf(
				"leaves %s as %s, but it is %s when invocations reach this atomic in the reverse order",
				c.element(use.Memory, uint32(word)), showWord(kind, value), showWord(kind, mirrored[word]))}
		}
	}
	return nil
}

// culprit picks the atomic that most likely made a memory differ.
func (c *checker) culprit(changed *ir.Memory) *ir.Inst {
	uses := c.code.UseCounts()
	for _, likely := range []func(*ir.Inst) bool{
		func(in *ir.Inst) bool { return uses[in.ID] > 0 && in.Kind != ir.AtomicLoad },
		func(in *ir.Inst) bool { return in.Mem == changed },
		func(in *ir.Inst) bool { return uses[in.ID] > 0 },
	} {
		if in := c.code.Find(func(in *ir.Inst) bool { return in.Op == ir.Atomic && likely(in) }); in != nil {
			return in
		}
	}
	return c.code.Find(func(in *ir.Inst) bool { return in.Op == ir.Atomic })
}
