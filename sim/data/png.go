package data

import (
	"image/color"
	"image/png"
	"io"
	"slices"

	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/wgsl/program"
)

// ReadPNG reads a picture as [height, width, 4] levels of 16 bits, the top row first.
func ReadPNG(r io.ReadSeeker) (Array, error) {
	size, err := png.DecodeConfig(r)
	if err != nil {
		return Array{}, err
	}
	if err := machine.CheckMemory("the picture", 40*min(int64(size.Width)*int64(size.Height), 1<<50)); err != nil {
		return Array{}, err
	}
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return Array{}, err
	}
	picture, err := png.Decode(r)
	if err != nil {
		return Array{}, err
	}
	a := Array{Shape: []int{size.Height, size.Width, 4}, Fields: []Field{{Kind: 'u', Size: 2}}, origin: fromPicture}
	a.Bytes = make([]byte, 0, 2*a.Len())
	for i := range size.Width * size.Height {
		pixel := picture.At(i%size.Width, i/size.Width)
		c := color.NRGBA64Model.Convert(pixel).(color.NRGBA64)
		if straight, ok := pixel.(color.NRGBA); ok { // the model would round it by way of premultiplied colour
			c = color.NRGBA64{R: 257 * uint16(straight.R), G: 257 * uint16(straight.G), B: 257 * uint16(straight.B), A: 257 * uint16(straight.A)}
		}
		a.Bytes = le.AppendUint16(le.AppendUint16(le.AppendUint16(le.AppendUint16(a.Bytes, c.R), c.G), c.B), c.A)
	}
	return a, nil
}

// channelsFor gives a buffer of three or four scalars the channels, and any other the brightness over black.
// Floats run from 0 to 1, and integers from 0 to 255.
func (a Array) channelsFor(b program.Buffer) Array {
	const full = 0xffff
	channels := len(b.Scalars)
	if len(b.Shape) == 3 {
		channels = b.Shape[2]
	}
	if channels != 3 && channels != 4 {
		channels = 1
	}
	levels := make([]float64, 0, a.Len()/4*channels)
	for pixel := range slices.Chunk(View[uint16](a), 4) {
		if channels == 1 {
			grey := color.Gray16Model.Convert(color.NRGBA64{R: pixel[0], G: pixel[1], B: pixel[2], A: pixel[3]})
			pixel = []uint16{grey.(color.Gray16).Y}
		}
		for _, level := range pixel[:channels] {
			if b.Scalars[0].Kind == 'f' {
				levels = append(levels, float64(level)/full)
			} else {
				levels = append(levels, float64(level>>8))
			}
		}
	}
	return Of(levels, a.Shape[0], a.Shape[1], channels)
}
