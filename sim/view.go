package sim

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/kernels/render"
	"github.com/twinsim/twinsim/wgsl/program"
)

// These are the renderer's.
type (
	Size   = render.Size
	Camera = render.Camera
	Move   = render.Move
	Viewer = render.Viewer
	Hit    = render.Hit
)

// ParseSize reads WxH.
func ParseSize(text string) (Size, error) {
	size, err := render.ParseSize(text)
	return size, BadInput(err)
}

// Recycle lets a later frame have the memory of one that is no longer used, which saves a few milliseconds.
func Recycle(frame *image.RGBA) { render.Recycle(frame) }

// pictures is the state of a run's view, which is compiled when the first frame is wanted.
type pictures struct {
	scene     *render.Scene
	drawnSize Size
	// drawnFor and drawnOn say whose frame the backend holds.
	drawnFor *Viewer
	drawnOn  *program.Program
}

// sceneFor gives the run's program with a view that has room for a size.
func (r *Run) sceneFor(size Size) (*program.Program, error) {
	if r.model == nil {
		return nil, errors.New("a lone kernel has no picture")
	}
	if err := size.Check(); err != nil {
		return nil, err
	}
	if r.scene != nil {
		if p := r.scene.Over(r.program, size); p != nil {
			return p, nil
		}
	}
	scene, err := render.Compile(r.model, r.program, r.recipe.settings(r.params), size)
	if err == nil && r.backend.name != GPU {
		err = machine.CheckMemory("drawing "+r.program.Name, program.Bytes(scene.Program.Buffers))
	}
	if err != nil {
		return nil, err
	}
	r.scene = scene
	return scene.Program, nil
}

// CheckView finds the mistakes in the model's view, without drawing.
func (r *Run) CheckView() error {
	_, err := r.sceneFor(r.options.Resolution)
	return BadInput(err)
}

// IsFlat reports whether the last frame's scene lay in one plane.
func (r *Run) IsFlat() bool { return r.scene != nil && r.scene.Flat() }

// Shows reports whether the view has a field, slice or height field of a grid of some shape.
func (r *Run) Shows(shape []int) bool {
	_, err := r.sceneFor(cmp.Or(r.drawnSize, r.options.Resolution))
	return err == nil && r.scene.Shows(shape)
}

func (r *Run) shot() render.Shot {
	return render.Shot{Instance: r.backend, Seed: r.recipe.Seed, Step: r.step}
}

// Frame draws the state. With no viewer, the picture is fitted to this step alone, at Options.Resolution.
func (r *Run) Frame(ctx context.Context, viewer *Viewer) (frame *image.RGBA, err error) {
	viewer = cmp.Or(viewer, &Viewer{})
	viewer.Size = cmp.Or(viewer.Size, r.options.Resolution)
	err = r.survive(ctx, func(ctx context.Context) error {
		p, err := r.sceneFor(viewer.Size)
		if err != nil {
			return BadInput(err)
		}
		// Frames are timed as a whole, so their transfers do not count among the steps'.
		defer func(b *backend, before traffic) { b.traffic = before }(r.backend, r.backend.traffic)
		warm := r.backend.program == p && r.drawnOn != nil && slices.Equal(r.drawnOn.Stages[program.View], p.Stages[program.View])
		if err := r.backend.Become(ctx, p); err != nil {
			return err
		}
		shot, began := r.shot(), time.Now()
		shot.Seconds, r.drawnFor, r.drawnSize, r.drawnOn = r.passTimes(program.View, &r.timeFrame), viewer, viewer.Size, p
		if frame, err = r.scene.Draw(ctx, shot, viewer); err == nil && warm {
			r.addSample(series{r.backend.name, true}, time.Since(began).Seconds())
			r.keepPassTimes(program.View, shot.Seconds)
		}
		return err
	})
	if r.blind && r.options.Backend == Auto && r.candidate(CPU).Frame.Samples > 0 {
		r.startProbe()
	}
	return frame, err
}

// Pick finds the cell or agent that a viewer sees at a pixel, or nil.
func (r *Run) Pick(ctx context.Context, viewer *Viewer, x, y float64) (hit *Hit, err error) {
	err = r.survive(ctx, func(ctx context.Context) (err error) {
		// Only cells stay where the last frame showed them.
		stale := r.drawnFor != viewer || r.drawnSize != viewer.Size || r.drawnOn != r.backend.program || r.drawnOn != r.scene.Program
		for range 2 {
			if stale {
				if _, err = r.Frame(ctx, viewer); err != nil {
					return err
				}
			}
			if hit, err = r.scene.Pick(ctx, r.shot(), viewer, x, y); stale || err != nil || hit == nil || hit.IsCell || !r.program.Renumbers {
				break
			}
			stale = true
		}
		return err
	})
	return hit, err
}

// timeFrames times a backend that holds some state. A view that does not compile draws no frames.
func (q gpuRequest) timeFrames(ctx context.Context, b *backend) ([]float64, error) {
	viewer := &Viewer{Size: q.options.Resolution}
	if scene, _ := render.Compile(q.model, q.program, q.settings, viewer.Size); scene != nil {
		if err := b.Become(ctx, scene.Program); err != nil {
			return nil, err
		}
		return samplesOf(func() (float64, error) {
			_, err := scene.Draw(ctx, render.Shot{Instance: b, Seed: q.recipe.Seed}, viewer)
			return 1, err
		})
	}
	return nil, nil
}
