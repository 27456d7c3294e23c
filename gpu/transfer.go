package gpu

import (
	"context"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/wgsl/program"
)

// stretch gives as much of some words of a buffer as one call can carry.
func (in *instance) stretch(buffer, offset, words int) child.Stretch {
	slab, at := in.slabs.find(buffer, offset)
	return child.Stretch{Buffer: in.buffers[slab.Buffer], Offset: 4 * int64(at), Bytes: min(4*words, 4*(slab.Words-at), child.WindowBytes)}
}

func (in *instance) readRange(ctx context.Context, buffer, offset, end int, visit func(offset int, words []uint32) error) error {
	return in.process.WithWindow(func(window []byte, call child.Caller) (err error) {
		for offset < end && err == nil {
			piece := in.stretch(buffer, offset, end-offset)
			if err = call(ctx, in.Limit, "Read", piece, nil); err == nil {
				err = visit(offset, program.AsWords(window[:piece.Bytes]))
			}
			offset += piece.Bytes / 4
		}
		return err
	})
}

func (in *instance) Read(ctx context.Context, buffer int, visit func(offset int, words []uint32) error) error {
	return in.readRange(ctx, buffer, 0, in.program.Buffers[buffer].Words, visit)
}

func (in *instance) Peek(ctx context.Context, buffer, first int, into []uint32) error {
	return in.readRange(ctx, buffer, first, first+len(into), func(offset int, words []uint32) error {
		machine.Copy(into[offset-first:], words)
		return nil
	})
}

func (in *instance) Write(ctx context.Context, buffer, offset int, words []uint32) error {
	return in.process.WithWindow(func(window []byte, call child.Caller) (err error) {
		for done := 0; done < len(words) && err == nil; {
			piece := in.stretch(buffer, offset+done, len(words)-done)
			done += machine.Copy(program.AsWords(window[:piece.Bytes]), words[done:])
			err = call(ctx, in.Limit, "Write", piece, nil)
		}
		return err
	})
}

func (in *instance) Clear(ctx context.Context) error {
	if err := in.process.Call(ctx, in.Limit, "Clear", in.buffers, nil); err != nil {
		return err
	}
	return in.program.Constants.WriteTo(ctx, in)
}
