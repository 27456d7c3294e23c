package gpu

import (
	"context"
	"fmt"
	"slices"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// compile gives pipelines to the passes that have none. Kernels with the same text share one.
func (in *instance) compile(ctx context.Context, passes []program.Pass) error {
	passes = slices.DeleteFunc(slices.Clone(passes), func(pass program.Pass) bool { return in.pipelines[pass.Kernel] != nil })
	lowered := make([]*exact.Shader, len(passes))
	err := machine.Each(len(passes), func(i int) (err error) {
		lowered[i], err = in.lower(passes[i].Kernel)
		return err
	})
	if err != nil {
		return err
	}
	var fresh []child.Shader
	for _, s := range lowered {
		if in.compiled[s.Text] == 0 && !slices.ContainsFunc(fresh, func(other child.Shader) bool { return other.Text == s.Text }) {
			shader := child.Shader{Text: s.Text, Pool: s.Pool, CanFault: s.CanFault, StoredConstants: in.Software()}
			for _, use := range s.Buffers {
				shader.Writable = append(shader.Writable, use.Written)
			}
			fresh = append(fresh, shader)
		}
	}
	if fresh != nil {
		var ids []int
		if err := in.process.Call(ctx, slowLimit, "Compile", fresh, &ids); err != nil {
			return fmt.Errorf("compiling shaders: %w", err)
		}
		for i, id := range ids {
			in.compiled[fresh[i].Text] = id
		}
	}
	for i, s := range lowered {
		in.pipelines[passes[i].Kernel] = &pipeline{Shader: s, id: in.compiled[s.Text]}
	}
	return nil
}

func (in *instance) lower(k *ir.Kernel) (*exact.Shader, error) {
	s := exact.Lower(k, exact.Target{Lowering: in.Lowering, MaxGroups: in.MaxGroups, CapsLoops: in.capsLoops, StoredConstants: in.Software(), Slabs: in.slabs.of})
	for what, use := range map[string][2]int{
		"bindings": {len(s.Buffers), in.MaxBuffers - 2}, "invocations in a workgroup": {s.Invocations, in.MaxInvocations},
		"bytes of workgroup memory": {s.WorkgroupBytes, in.MaxWorkgroupBytes},
	} {
		if use[0] > use[1] {
			return nil, fmt.Errorf("%s needs %d %s, but the limit of %s is %d", k.Name, use[0], what, in.Name, use[1])
		}
	}
	return s, nil
}
