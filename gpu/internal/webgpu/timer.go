package webgpu

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
)

// TimingBytes is the size of one dispatch's two timestamps.
const TimingBytes = 16

// Timer times dispatches on the device.
type Timer struct {
	queries  uintptr
	resolved Buffer
	// tick is in seconds.
	tick float64
}

// NewTimer makes a timer for up to so many dispatches.
func (d *Device) NewTimer(dispatches int) (t *Timer, err error) {
	var period func(queue uintptr) float32
	purego.RegisterFunc(&period, wgpu.find("wgpuQueueGetTimestampPeriod"))
	t = &Timer{tick: 1e-9 * float64(period(d.queue))}
	t.queries = d.create("QuerySet", unsafe.Pointer(&querySetDescriptor{kind: queryTimestamp, count: uint32(2 * dispatches)}))
	t.resolved, err = d.NewBuffer(int64(TimingBytes*dispatches), queryResolve|copySource)
	return t, err
}

// Compute records dispatches, and a copy of their timestamps to the start of a buffer.
func (t *Timer) Compute(e Encoder, dispatches []Dispatch, to Buffer) {
	for i := range dispatches {
		e.compute(dispatches[i:i+1], &passDescriptor{timestamps: &timestampWrites{t.queries, uint32(2 * i), uint32(2*i + 1)}})
	}
	wgpu.Call("wgpuCommandEncoderResolveQuerySet", uintptr(e), t.queries, 0, uintptr(2*len(dispatches)), uintptr(t.resolved), 0)
	e.Copy(t.resolved, 0, to, 0, TimingBytes*len(dispatches))
}

// Seconds reads those timestamps.
func (t *Timer) Seconds(timestamps []byte) (seconds []float64) {
	for pair := range slices.Chunk(timestamps, TimingBytes) {
		ticks := int64(binary.LittleEndian.Uint64(pair[8:]) - binary.LittleEndian.Uint64(pair))
		seconds = append(seconds, t.tick*float64(max(ticks, 0)))
	}
	return seconds
}
