package sim

import (
	"context"
	"hash/fnv"

	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Read copies out a state buffer, without padding and with every NaN the same. data.View gives it a Go type.
func (r *Run) Read(ctx context.Context, name string) (array data.Array, err error) {
	b, err := stateBuffer(r.program, name)
	if err != nil {
		return array, BadInput(err)
	}
	err = r.survive(ctx, func(ctx context.Context) (err error) {
		array, err = r.read(ctx, b)
		return err
	})
	return array, err
}

func (r *Run) read(ctx context.Context, b program.Buffer) (data.Array, error) {
	array := data.Layout(b)
	words, err := b.Logical(ctx, r.backend)
	array.Bytes = program.AsBytes(words)
	return array, err
}

// ReadAsLoaded copies out a lone kernel's binding in the shape and type in which it was loaded.
func (r *Run) ReadAsLoaded(ctx context.Context, name string) (data.Array, error) {
	array, loaded := r.options.Load[name]
	if !loaded || r.model != nil {
		return r.Read(ctx, name)
	}
	err := r.survive(ctx, func(ctx context.Context) error {
		words, err := program.ReadAll(ctx, r.backend, r.program.Buffers[r.program.Find(name)])
		array.Bytes = program.AsBytes(words)
		return err
	})
	return array, err
}

// Hash is the SHA-256 of the logical state, the host systems' included. It fails if the state has a NaN or an infinity.
func (r *Run) Hash(ctx context.Context) (hash string, err error) {
	err = r.survive(ctx, func(ctx context.Context) (err error) {
		if err = r.screen(ctx); err == nil {
			hash, err = program.Hash(ctx, r.backend, r.program)
		}
		return err
	})
	if err != nil || r.hosts == nil {
		return hash, err
	}
	hosts, err := r.saveHosts()
	return hashJSON(hash, hosts), err
}

// Digest sums the state up on the device, so that peers in lockstep can cheaply tell whether they agree.
// It is the same on every backend, but no defence against a cheat.
func (r *Run) Digest(ctx context.Context) (digest uint64, err error) {
	err = r.survive(ctx, func(ctx context.Context) error {
		return r.inspect(ctx, program.Digest, r.program.Digest, func(_ int, sums []uint32) error {
			digest = uint64(sums[0])<<32 | uint64(sums[1])
			return nil
		})
	})
	if err != nil || r.hosts == nil {
		return digest, err
	}
	hosts, err := r.saveHosts()
	sum := fnv.New64a()
	sum.Write([]byte(hashJSON(hosts)))
	return digest ^ sum.Sum64(), err
}

// Observe gives the model's observables.
func (r *Run) Observe(ctx context.Context) (values map[string]float32, err error) {
	err = r.survive(ctx, func(ctx context.Context) (err error) {
		values, err = r.observe(ctx)
		return err
	})
	return values, err
}

func (r *Run) observe(ctx context.Context) (map[string]float32, error) {
	values := map[string]float32{}
	return values, r.inspect(ctx, program.Observe, r.program.Observed, func(_ int, words []uint32) error {
		for i, name := range r.program.Observables {
			values[name] = float32(program.Decode('f', words[i]))
		}
		return nil
	})
}
