package child

import (
	"github.com/twinsim/twinsim/gpu/internal/webgpu"
	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Shader is lowered WGSL.
type Shader struct {
	Text                      string
	Writable                  []bool
	Pool                      []uint32
	CanFault, StoredConstants bool
}

type compiled struct {
	webgpu.Pipeline
	// extras are bound after the program's buffers.
	extras []webgpu.Buffer
	pool   webgpu.Buffer
}

func (c compiled) release() {
	if c.Release(); c.pool != 0 {
		c.pool.Release()
	}
}

// Compile makes pipelines, side by side.
func (s *Service) Compile(shaders []Shader, ids *[]int) error {
	made := make([]compiled, len(shaders))
	err := machine.Each(len(shaders), func(i int) (err error) {
		made[i], err = s.compile(shaders[i])
		return err
	})
	if err != nil {
		return err
	}
	for i, c := range made {
		if *ids = append(*ids, keep(s, s.pipelines, c, c.release)); c.pool != 0 {
			s.device.Write(c.pool, 0, program.AsBytes(shaders[i].Pool))
		}
	}
	return s.device.Start(func(webgpu.Encoder) {}) // a buffer may not be released while a write to it waits
}

func (s *Service) compile(shader Shader) (c compiled, err error) {
	bindings := []webgpu.BindingKind{map[bool]webgpu.BindingKind{false: webgpu.AsUniform, true: webgpu.AsReadOnly}[shader.StoredConstants]}
	for _, writable := range shader.Writable {
		bindings = append(bindings, map[bool]webgpu.BindingKind{false: webgpu.AsReadOnly, true: webgpu.AsWritable}[writable])
	}
	if shader.CanFault {
		bindings, c.extras = append(bindings, webgpu.AsWritable), append(c.extras, s.fault)
	}
	if len(shader.Pool) > 0 {
		if c.pool, err = s.device.NewBuffer(4*int64(len(shader.Pool)), webgpu.Uniform); err != nil {
			return c, err
		}
		bindings, c.extras = append(bindings, webgpu.AsUniform), append(c.extras, c.pool)
	}
	c.Pipeline, err = s.device.NewPipeline(shader.Text, bindings)
	return c, err
}

func keep[T any](s *Service, table map[int]T, item T, release func()) int {
	s.made++
	id := s.made
	table[id], s.releases[id] = item, func() {
		release()
		delete(table, id)
	}
	return id
}

// Binding joins a pipeline to its buffers and its number of workgroups.
type Binding struct {
	Pipeline int
	Buffers  []webgpu.Buffer
	Groups   [3]int
}

// Bind makes a dispatch that can be run again and again.
func (s *Service) Bind(b Binding, id *int) error {
	p := s.pipelines[b.Pipeline]
	group, err := s.device.NewGroup(p.Pipeline, s.uniform, 4*len(exact.Uniform(0, 0, 0)), append(b.Buffers, p.extras...))
	if err != nil {
		return err
	}
	*id = keep(s, s.dispatches, webgpu.Dispatch{Pipeline: p.Pipeline, Group: group, Groups: b.Groups}, group.Release)
	return nil
}
