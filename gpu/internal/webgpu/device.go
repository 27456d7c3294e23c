package webgpu

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Device is an open adapter.
type Device struct {
	handle, queue uintptr
	// failure is the first error since the last check. A lost device stays lost.
	failure, lost error
	errors        sync.Mutex
	onMapped      uintptr
	mapStatus     uint32
}

// Buffer, Pipeline and Group are released by their own methods.
type (
	Buffer   uintptr
	Group    uintptr
	Pipeline struct{ handle, layout uintptr }
)

// Release frees the buffer.
func (b Buffer) Release() {
	wgpu.Call("wgpuBufferDestroy", uintptr(b))
	wgpu.Call("wgpuBufferRelease", uintptr(b))
}

// Release frees the bind group.
func (g Group) Release() { wgpu.Call("wgpuBindGroupRelease", uintptr(g)) }

// Release frees the pipeline.
func (p Pipeline) Release() {
	wgpu.Call("wgpuComputePipelineRelease", p.handle)
	wgpu.Call("wgpuBindGroupLayoutRelease", p.layout)
}

// Open asks for a device with all the adapter's limits.
func (a Adapter) Open() (*Device, error) {
	d := &Device{}
	descriptor := &deviceDescriptor{limits: a.limits}
	var features []uint32
	for feature, has := range map[uint32]bool{featureSubgroups: a.Subgroups, featureTimestamps: a.Timestamps} {
		if has {
			features = append(features, feature)
		}
	}
	descriptor.featureCount, descriptor.features = uintptr(len(features)), unsafe.SliceData(features)
	descriptor.lost = callbackInfo{mode: allowSpontaneous, callback: purego.NewCallback(func(_, _, text, length uintptr) uintptr {
		d.note(&d.lost, fmt.Errorf("the device was lost: %w", message(text, length)))
		return 0
	})}
	descriptor.uncaptured.callback = purego.NewCallback(func(_, _, text, length uintptr) uintptr {
		d.note(&d.failure, message(text, length))
		return 0
	})
	d.onMapped = purego.NewCallback(func(status uintptr) uintptr {
		d.mapStatus = uint32(status)
		return 0
	})
	callBack("wgpuAdapterRequestDevice", purego.NewCallback(func(_, device, text, length uintptr) uintptr {
		if d.handle = device; device == 0 {
			d.failure = message(text, length)
		}
		return 0
	}), a.handle, uintptr(unsafe.Pointer(descriptor)))
	if d.handle == 0 {
		return nil, fmt.Errorf("%s would not open: %w", a.Name, d.failure)
	}
	d.queue = wgpu.Call("wgpuDeviceGetQueue", d.handle)
	return d, nil
}

func (d *Device) note(first *error, err error) {
	d.errors.Lock()
	defer d.errors.Unlock()
	*first = cmp.Or(*first, err)
}

func (d *Device) check() (err error) {
	d.errors.Lock()
	defer d.errors.Unlock()
	err, d.failure = cmp.Or(d.lost, d.failure), nil
	return err
}

func (d *Device) create(what string, descriptor unsafe.Pointer) uintptr {
	return wgpu.Call("wgpuDeviceCreate"+what, d.handle, uintptr(descriptor))
}

// NewBuffer makes a buffer of zeros.
func (d *Device) NewBuffer(bytes int64, usage Usage) (Buffer, error) {
	return Buffer(d.create("Buffer", unsafe.Pointer(&bufferDescriptor{usage: uint64(usage), size: uint64(bytes)}))), d.check()
}

// BindingKind is how a shader uses a buffer.
type BindingKind uint32

// The kinds of binding.
const (
	AsUniform  BindingKind = bindUniform
	AsWritable BindingKind = bindStorage
	AsReadOnly BindingKind = bindReadOnly
)

// NewPipeline compiles the entry point `main`. Binding 0 has a dynamic offset.
// Calls may overlap, and one may then report the failure of another.
func (d *Device) NewPipeline(text string, bindings []BindingKind) (Pipeline, error) {
	source := &shaderSource{chained{sType: sTypeWGSL}, viewOf(text)}
	module := d.create("ShaderModule", unsafe.Pointer(&labelled{next: unsafe.Pointer(source)}))
	defer wgpu.Call("wgpuShaderModuleRelease", module)
	if err := d.check(); err != nil {
		return Pipeline{}, err
	}
	entries := make([]layoutEntry, len(bindings))
	for i, kind := range bindings {
		entries[i].binding, entries[i].visibility, entries[i].buffer.kind = uint32(i), stageCompute, uint32(kind)
	}
	entries[0].buffer.dynamic = 1
	p := Pipeline{layout: d.create("BindGroupLayout", unsafe.Pointer(&listDescriptor{count: uintptr(len(entries)), items: unsafe.Pointer(&entries[0])}))}
	layout := d.create("PipelineLayout", unsafe.Pointer(&listDescriptor{count: 1, items: unsafe.Pointer(&p.layout)}))
	defer wgpu.Call("wgpuPipelineLayoutRelease", layout)
	p.handle = d.create("ComputePipeline", unsafe.Pointer(&pipelineDescriptor{layout: layout, module: module, entryPoint: viewOf("main")}))
	return p, d.check()
}

// NewGroup binds a stretch of a uniform buffer, then whole buffers.
func (d *Device) NewGroup(p Pipeline, uniform Buffer, uniformBytes int, storage []Buffer) (Group, error) {
	const wholeSize = 1<<64 - 1
	entries := []groupEntry{{buffer: uniform, size: uint64(uniformBytes)}}
	for i, buffer := range storage {
		entries = append(entries, groupEntry{binding: uint32(i + 1), buffer: buffer, size: wholeSize})
	}
	return Group(d.create("BindGroup", unsafe.Pointer(&groupDescriptor{layout: p.layout, count: uintptr(len(entries)), entries: &entries[0]}))), d.check()
}

// Write queues bytes for the start of the next submission.
func (d *Device) Write(to Buffer, offset int64, bytes []byte) {
	wgpu.Call("wgpuQueueWriteBuffer", d.queue, uintptr(to), uintptr(offset), uintptr(unsafe.Pointer(&bytes[0])), uintptr(len(bytes)))
}

// Encoder records commands.
type Encoder uintptr

// Copy copies bytes between buffers.
func (e Encoder) Copy(from Buffer, offset int64, to Buffer, toOffset, bytes int) {
	wgpu.Call("wgpuCommandEncoderCopyBufferToBuffer", uintptr(e), uintptr(from), uintptr(offset), uintptr(to), uintptr(toOffset), uintptr(bytes))
}

// Clear fills a buffer with zeros.
func (e Encoder) Clear(b Buffer) {
	wgpu.Call("wgpuCommandEncoderClearBuffer", uintptr(e), uintptr(b), 0, ^uintptr(0))
}

// Dispatch is one dispatch, with the offset of its uniform.
type Dispatch struct {
	Pipeline Pipeline
	Group    Group
	Offset   uint32
	Groups   [3]int
}

// Compute records dispatches, each of which sees what the earlier ones wrote.
func (e Encoder) Compute(dispatches []Dispatch) { e.compute(dispatches, nil) }

func (e Encoder) compute(dispatches []Dispatch, descriptor *passDescriptor) {
	pass := wgpu.Call("wgpuCommandEncoderBeginComputePass", uintptr(e), uintptr(unsafe.Pointer(descriptor)))
	for i := range dispatches {
		d := &dispatches[i]
		if i == 0 || d.Pipeline != dispatches[i-1].Pipeline {
			wgpu.Call("wgpuComputePassEncoderSetPipeline", pass, d.Pipeline.handle)
		}
		wgpu.Call("wgpuComputePassEncoderSetBindGroup", pass, 0, uintptr(d.Group), 1, uintptr(unsafe.Pointer(&d.Offset)))
		wgpu.Call("wgpuComputePassEncoderDispatchWorkgroups", pass, uintptr(d.Groups[0]), uintptr(d.Groups[1]), uintptr(d.Groups[2]))
	}
	wgpu.Call("wgpuComputePassEncoderEnd", pass)
	wgpu.Call("wgpuComputePassEncoderRelease", pass)
}

// Submit runs what record records, and waits for it.
func (d *Device) Submit(record func(Encoder)) error {
	if err := d.Start(record); err != nil {
		return err
	}
	return d.wait()
}

// Start is Submit without the wait.
func (d *Device) Start(record func(Encoder)) error {
	encoder := d.create("CommandEncoder", nil)
	defer wgpu.Call("wgpuCommandEncoderRelease", encoder)
	record(Encoder(encoder))
	commands := wgpu.Call("wgpuCommandEncoderFinish", encoder, 0)
	defer wgpu.Call("wgpuCommandBufferRelease", commands)
	if err := d.check(); err != nil { // submitting invalid commands would abort
		return err
	}
	wgpu.Call("wgpuQueueSubmit", d.queue, 1, uintptr(unsafe.Pointer(&commands)))
	return d.check()
}

func (d *Device) wait() error {
	wgpu.Call("wgpuDevicePoll", d.handle, 1, 0)
	return d.check()
}

// Read shows the start of a staging buffer.
func (d *Device) Read(staging Buffer, bytes int, use func([]byte) error) error {
	d.mapStatus = 0
	callBack("wgpuBufferMapAsync", d.onMapped, uintptr(staging), mapRead, 0, uintptr(bytes))
	if err := d.wait(); err != nil || d.mapStatus != statusSuccess {
		return cmp.Or(err, errors.New("a buffer could not be read back"))
	}
	defer wgpu.Call("wgpuBufferUnmap", uintptr(staging))
	return use(unsafe.Slice(pointerAt[byte](wgpu.Call("wgpuBufferGetConstMappedRange", uintptr(staging), 0, uintptr(bytes))), bytes))
}
