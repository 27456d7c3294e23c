package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"

	"github.com/twinsim/twinsim/app/hud"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/wgsl/model"
)

func openSwarm(backend string, n, radius float64, size sim.Size) *sim.Run {
	options := sim.Options{Backend: backend, Resolution: size, Params: map[string]float64{"n": n, "radius": radius}}
	run := must(sim.Open(ctx, must(model.Load(files, "models/swarm.toml")), options))
	check(run.Step(ctx, 1))
	return run
}

// framesThroughHUD counts what a client gets that asks as the page does, stepping and encoding included.
func framesThroughHUD() {
	const frames = 60
	for _, radius := range []float64{3, 7, 14} {
		run, server := openSwarm(sim.CPU, 1e4, radius, sim.Size{Width: 1280, Height: 720}), must(hud.Listen("0"))
		session, ended := hud.NewSession(run, nil, true, io.Discard), make(chan error)
		server.Serve(session)
		playing, stop := context.WithCancel(ctx)
		go func() { ended <- session.Play(playing, func(context.Context) error { return nil }) }()
		number := "0"
		times := alternate(func() float64 {
			return seconds(func() {
				for range frames {
					response := must(http.Get(server.URL + "api/frame?after=" + number)) //nolint:bodyclose // it is, two lines down
					number = response.Header.Get("Frame-Number")
					must(io.Copy(io.Discard, response.Body))
					check(response.Body.Close())
				}
			})
		})
		stop()
		check(<-ended)
		fmt.Printf("10,000 cones of radius %2.0f px, 1280×720: %.1f frames a second\n", radius, frames/times[0])
		server.Close()
		run.Close()
	}
}

// framesOnGPU times drawing and fetching, and checks the frame against the CPU's.
func framesOnGPU() {
	const frames = 20
	for _, radius := range []float64{0.7, 2, 4} {
		var sums [][32]byte
		for _, backend := range []string{sim.GPU, sim.CPU} {
			run, viewer := openSwarm(backend, 1e6, radius, sim.Size{Width: 1920, Height: 1080}), &sim.Viewer{}
			if sums = append(sums, sha256.Sum256(must(run.Frame(ctx, viewer)).Pix)); backend == sim.GPU {
				times := alternate(func() float64 {
					return seconds(func() {
						for range frames {
							sim.Recycle(must(run.Frame(ctx, viewer)))
						}
					})
				})
				fmt.Printf("1M cones of radius %.1f px, 1920×1080: %.2f ms a frame\n", 1.5*radius, 1e3*times[0]/frames)
			}
			run.Close()
		}
		if sums[0] != sums[1] {
			log.Fatal("the GPU's frame differs from the CPU's")
		}
	}
}
